package dev.simmux;

import dev.simmux.v1.AttachRequest;
import dev.simmux.v1.AttachResponse;
import dev.simmux.v1.InputEvent;
import dev.simmux.v1.ScreenServiceGrpc;
import dev.simmux.v1.WatchRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;

/**
 * A device's video, with input going back. One thread iterates it, and any may call the other methods, which do not
 * block. Iterating throws a {@link SimmuxException} when the stream fails.
 *
 * <p>The iterator acknowledges each frame, so a loop that waits for its decoder receives no more than it can decode.
 */
public final class Attachment implements Iterable<AttachResponse>, AutoCloseable {
  private final Object lock = new Object();
  private final ClientCall<AttachRequest, AttachResponse> call;
  private final Queue<AttachResponse> pendingEvents = new ArrayDeque<>();
  private StatusRuntimeException outcome;
  private boolean sending = true;

  Attachment(Channel channel, WatchRequest start) {
    call = channel.newCall(ScreenServiceGrpc.getAttachMethod(), CallOptions.DEFAULT);
    synchronized (lock) {
      call.start(new Listener(), new Metadata());
      call.request(1);
      request(AttachRequest.newBuilder().setStart(start).build());
    }
  }

  /**
   * Sends input. The iterator returns an input error for each event that the device rejects.
   *
   * @return false, with nothing sent, after {@link #finish} or the end of the stream
   */
  public boolean send(InputEvent... events) {
    synchronized (lock) {
      for (InputEvent event : events) {
        request(AttachRequest.newBuilder().setInput(event).build());
      }
      return sending;
    }
  }

  /** Sends any other request, such as new limits. Returns as {@link #send} does. */
  public boolean request(AttachRequest request) {
    synchronized (lock) {
      if (sending) {
        call.sendMessage(request);
      }
      return sending;
    }
  }

  /** Ends the stream once the device has received all input. Keep iterating until then. */
  public void finish() {
    synchronized (lock) {
      if (sending) {
        sending = false;
        call.halfClose();
      }
    }
  }

  /** Cancels the stream, which ends iteration on any thread. The daemon releases pressed touches and keys. */
  @Override
  public void close() {
    cancel(Status.OK);
  }

  @Override
  public Iterator<AttachResponse> iterator() {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return awaitEvent();
      }

      @Override
      public AttachResponse next() {
        return nextEvent();
      }
    };
  }

  private boolean awaitEvent() {
    synchronized (lock) {
      while (pendingEvents.isEmpty() && outcome == null) {
        try {
          lock.wait();
        } catch (InterruptedException interruption) {
          Thread.currentThread().interrupt();
          cancel(Status.CANCELLED.withDescription("The thread was interrupted."));
        }
      }
      if (pendingEvents.isEmpty() && !outcome.getStatus().isOk()) {
        throw SimmuxException.from(outcome);
      }
      return !pendingEvents.isEmpty();
    }
  }

  private AttachResponse nextEvent() {
    synchronized (lock) {
      if (!awaitEvent()) {
        throw new NoSuchElementException();
      }
      AttachResponse event = pendingEvents.remove();
      call.request(1);
      if (event.getFrame().getWantsAck()) {
        request(AttachRequest.newBuilder().setAck(event.getFrame().getSequence()).build());
      }
      return event;
    }
  }

  private void cancel(Status status) {
    synchronized (lock) {
      setOutcome(status.asRuntimeException());
      call.cancel("The attachment was closed.", null);
    }
  }

  private void setOutcome(StatusRuntimeException result) {
    synchronized (lock) {
      if (outcome == null) {
        outcome = result;
        sending = false;
        lock.notifyAll();
      }
    }
  }

  private final class Listener extends ClientCall.Listener<AttachResponse> {
    @Override
    public void onMessage(AttachResponse event) {
      synchronized (lock) {
        if (outcome == null) {
          pendingEvents.add(event);
          lock.notifyAll();
        }
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      setOutcome(status.asRuntimeException(trailers));
    }
  }
}
