package dev.simmux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.simmux.v1.ActionServiceGrpc;
import dev.simmux.v1.AuthServiceGrpc;
import dev.simmux.v1.AutomationServiceGrpc;
import dev.simmux.v1.DaemonServiceGrpc;
import dev.simmux.v1.DeviceServiceGrpc;
import dev.simmux.v1.HostServiceGrpc;
import dev.simmux.v1.Reason;
import dev.simmux.v1.ScreenServiceGrpc;
import dev.simmux.v1.VideoLimits;
import dev.simmux.v1.WatchRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * The generated stubs of one daemon, with the token attached. It is safe for concurrent use.
 *
 * <p>Stubs throw gRPC's own exceptions, which {@link SimmuxException#from} reads.
 */
public final class SimmuxClient implements AutoCloseable {
  /** For a call that has no deadline. It exceeds the longest timeout that a request accepts. */
  private static final long UNARY_TIMEOUT_SECONDS = 660;

  private final ManagedChannel connection;
  private final Channel channel;

  private SimmuxClient(ManagedChannel connection, Metadata identity) {
    this.connection = connection;
    channel =
        ClientInterceptors.intercept(
            connection, MetadataUtils.newAttachHeadersInterceptor(identity), new CallDefaults());
  }

  /** With no options set, it finds the daemon on this machine. */
  public static Builder builder() {
    return new Builder();
  }

  /** For async, future or Kotlin coroutine stubs. It adds the token. */
  public Channel channel() {
    return channel;
  }

  public ActionServiceGrpc.ActionServiceBlockingStub actions() {
    return ActionServiceGrpc.newBlockingStub(channel);
  }

  public AuthServiceGrpc.AuthServiceBlockingStub auth() {
    return AuthServiceGrpc.newBlockingStub(channel);
  }

  public AutomationServiceGrpc.AutomationServiceBlockingStub automation() {
    return AutomationServiceGrpc.newBlockingStub(channel);
  }

  public DaemonServiceGrpc.DaemonServiceBlockingStub daemon() {
    return DaemonServiceGrpc.newBlockingStub(channel);
  }

  public DeviceServiceGrpc.DeviceServiceBlockingStub devices() {
    return DeviceServiceGrpc.newBlockingStub(channel);
  }

  public HostServiceGrpc.HostServiceBlockingStub hosts() {
    return HostServiceGrpc.newBlockingStub(channel);
  }

  public ScreenServiceGrpc.ScreenServiceBlockingStub screen() {
    return ScreenServiceGrpc.newBlockingStub(channel);
  }

  /** Opens a device's own video. */
  public Attachment attach(String device) {
    return attach(device, VideoLimits.getDefaultInstance());
  }

  /** Opens a device's video, within limits. */
  public Attachment attach(String device, VideoLimits limits) {
    return new Attachment(channel, WatchRequest.newBuilder().setDevice(device).setLimits(limits).build());
  }

  /** Closes the connection, and ends its calls. */
  @Override
  public void close() {
    connection.shutdownNow();
  }

  private final class CallDefaults implements ClientInterceptor {
    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
      // gRPC's own back-off would leave a restarted daemon unreachable for up to two minutes.
      if (connection.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
        connection.resetConnectBackoff();
      }
      boolean unbounded = method.getType() == MethodDescriptor.MethodType.UNARY && options.getDeadline() == null;
      return next.newCall(method, unbounded ? options.withDeadlineAfter(UNARY_TIMEOUT_SECONDS, SECONDS) : options);
    }
  }

  /** Selects the daemon and the caller's identity. */
  public static final class Builder {
    private String address = getVariable("SIMMUX_ADDRESS");
    private String token = getVariable("SIMMUX_TOKEN");
    private String caFile = getVariable("SIMMUX_CA_FILE");
    private String actor = "";

    private Builder() {}

    /** {@code HOST:PORT} on loopback or a tailnet, or {@code https://HOST:PORT}. By default SIMMUX_ADDRESS. */
    public Builder address(String address) {
      this.address = address.strip();
      return this;
    }

    /** By default SIMMUX_TOKEN. */
    public Builder token(String token) {
      this.token = token.strip();
      return this;
    }

    /** A PEM file to trust instead of the default authorities. By default SIMMUX_CA_FILE. */
    public Builder caFile(Path caFile) {
      this.caFile = caFile.toString();
      return this;
    }

    /** Distinguishes callers that share a token, in claims and the event log. */
    public Builder actor(String actor) {
      this.actor = actor;
      return this;
    }

    /**
     * Finds the daemon. The connection is opened by the first call, and again after it breaks.
     *
     * @throws SimmuxException if there is no daemon or token, or the address is not safe to send a token to
     */
    public SimmuxClient connect() {
      if (!token.matches("[ -~]*")) {
        throw new SimmuxException(
            Reason.REASON_UNAUTHENTICATED, "The token contains invalid characters.", "Copy it again.");
      }
      if (!address.isEmpty() && !token.isEmpty()) {
        return open(address, token);
      }
      LocalDaemon local = findLocalDaemon();
      return open(local.address(), token.isEmpty() ? local.token() : token);
    }

    private LocalDaemon findLocalDaemon() {
      Optional<LocalDaemon> local = LocalDaemon.find();
      if (address.isEmpty()) {
        return local.orElseThrow(
            () -> new SimmuxException(Reason.REASON_DAEMON_UNAVAILABLE, "No daemon is running.", "Run `simmux serve`."));
      }
      // The local daemon's token is never sent anywhere else.
      String normalizedAddress = address.replaceFirst("^http://", "").replace("localhost", "127.0.0.1");
      return local
          .filter(daemon -> daemon.address().equals(normalizedAddress))
          .orElseThrow(
              () ->
                  new SimmuxException(
                      Reason.REASON_UNAUTHENTICATED,
                      "There is no token for " + address + ".",
                      "Set SIMMUX_TOKEN to one from `simmux token create` on that machine."));
    }

    private SimmuxClient open(String daemonAddress, String secret) {
      Metadata identity = new Metadata();
      identity.put(createHeaderKey("authorization"), "Bearer " + secret);
      if (!actor.isEmpty()) {
        identity.put(createHeaderKey("simmux-actor"), URLEncoder.encode(actor, UTF_8).replace("+", "%20"));
      }
      return new SimmuxClient(Transport.open(daemonAddress, caFile), identity);
    }

    private static Metadata.Key<String> createHeaderKey(String name) {
      return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }
  }

  static String getVariable(String name) {
    return Objects.requireNonNullElse(System.getenv(name), "").strip();
  }
}
