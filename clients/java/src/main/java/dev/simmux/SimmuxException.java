package dev.simmux;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.simmux.v1.Error;
import dev.simmux.v1.Reason;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.util.Map;
import java.util.Objects;

/**
 * A failure with a reason that programs branch on, and a remedy for the user.
 *
 * <p>It is a {@link StatusRuntimeException}, so one catch clause and {@link #from} cover the stubs and this package.
 */
public final class SimmuxException extends StatusRuntimeException {
  private static final long serialVersionUID = 1;

  private final Error error;

  /** For an error that came inside a message, such as an attachment's input error. */
  public SimmuxException(Error error) {
    this(error, Status.UNKNOWN);
  }

  SimmuxException(Reason reason, String message, String remedy) {
    this(createError(reason, message, remedy));
  }

  private SimmuxException(Error error, Status status) {
    super(status);
    this.error = error;
  }

  /** Reads the daemon's error from a stub's exception, or maps the status code to a reason. */
  public static SimmuxException from(Throwable failure) {
    if (failure instanceof SimmuxException typed) {
      return typed;
    }
    Status status = Status.fromThrowable(failure);
    com.google.rpc.Status sent = StatusProto.fromStatusAndTrailers(status, Status.trailersFromThrowable(failure));
    for (Any detail : sent.getDetailsList()) {
      try {
        return new SimmuxException(detail.unpack(Error.class), status.withCause(failure));
      } catch (InvalidProtocolBufferException otherDetail) {
        continue;
      }
    }
    return new SimmuxException(convertStatus(status), status.withCause(failure));
  }

  public Reason getReason() {
    return error.getReason();
  }

  /** The message, and the remedy on a second line if there is one. */
  @Override
  public String getMessage() {
    return (error.getMessage() + "\n" + error.getRemedy()).strip();
  }

  /** Empty when there is no remedy. */
  public String getRemedy() {
    return error.getRemedy();
  }

  /** Values that depend on the reason, such as {@code capability} or {@code holder}. */
  public Map<String, String> getMetadata() {
    return error.getMetadataMap();
  }

  private static Error convertStatus(Status status) {
    String message = Objects.requireNonNullElse(status.getDescription(), status.getCode().name());
    if (status.getCause() != null) {
      message += ": " + status.getCause().getMessage();
    }
    return switch (status.getCode()) {
      case UNAVAILABLE ->
          createError(
              Reason.REASON_DAEMON_UNAVAILABLE,
              message,
              "Check that the daemon runs (`simmux status`) and that its address is right.");
      case UNIMPLEMENTED ->
          createError(
              Reason.REASON_VERSION_MISMATCH,
              message,
              "The daemon is of another version. Upgrade it, or `simmux stop` and try again.");
      // The daemon's errors all have details, so INTERNAL and UNKNOWN mean a corrupt connection.
      case CANCELLED, INTERNAL, UNKNOWN -> createError(Reason.REASON_DAEMON_UNAVAILABLE, message, "");
      case DEADLINE_EXCEEDED -> createError(Reason.REASON_TIMED_OUT, message, "");
      case RESOURCE_EXHAUSTED -> createError(Reason.REASON_LIMIT_EXCEEDED, message, "");
      case UNAUTHENTICATED -> createError(Reason.REASON_UNAUTHENTICATED, message, "");
      default -> createError(Reason.REASON_INTERNAL, message, "");
    };
  }

  private static Error createError(Reason reason, String message, String remedy) {
    return Error.newBuilder().setReason(reason).setMessage(message).setRemedy(remedy).build();
  }
}
