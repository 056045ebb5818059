package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
 * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class ScreenServiceGrpc {

  private ScreenServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.ScreenService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WatchRequest,
      dev.simmux.v1.WatchResponse> getWatchMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Watch",
      requestType = dev.simmux.v1.WatchRequest.class,
      responseType = dev.simmux.v1.WatchResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WatchRequest,
      dev.simmux.v1.WatchResponse> getWatchMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WatchRequest, dev.simmux.v1.WatchResponse> getWatchMethod;
    if ((getWatchMethod = ScreenServiceGrpc.getWatchMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getWatchMethod = ScreenServiceGrpc.getWatchMethod) == null) {
          ScreenServiceGrpc.getWatchMethod = getWatchMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WatchRequest, dev.simmux.v1.WatchResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Watch"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("Watch"))
              .build();
        }
      }
    }
    return getWatchMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.AttachRequest,
      dev.simmux.v1.AttachResponse> getAttachMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Attach",
      requestType = dev.simmux.v1.AttachRequest.class,
      responseType = dev.simmux.v1.AttachResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.AttachRequest,
      dev.simmux.v1.AttachResponse> getAttachMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.AttachRequest, dev.simmux.v1.AttachResponse> getAttachMethod;
    if ((getAttachMethod = ScreenServiceGrpc.getAttachMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getAttachMethod = ScreenServiceGrpc.getAttachMethod) == null) {
          ScreenServiceGrpc.getAttachMethod = getAttachMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.AttachRequest, dev.simmux.v1.AttachResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Attach"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AttachRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AttachResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("Attach"))
              .build();
        }
      }
    }
    return getAttachMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SendInputRequest,
      dev.simmux.v1.SendInputResponse> getSendInputMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SendInput",
      requestType = dev.simmux.v1.SendInputRequest.class,
      responseType = dev.simmux.v1.SendInputResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SendInputRequest,
      dev.simmux.v1.SendInputResponse> getSendInputMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SendInputRequest, dev.simmux.v1.SendInputResponse> getSendInputMethod;
    if ((getSendInputMethod = ScreenServiceGrpc.getSendInputMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getSendInputMethod = ScreenServiceGrpc.getSendInputMethod) == null) {
          ScreenServiceGrpc.getSendInputMethod = getSendInputMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SendInputRequest, dev.simmux.v1.SendInputResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SendInput"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SendInputRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SendInputResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("SendInput"))
              .build();
        }
      }
    }
    return getSendInputMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ScreenshotRequest,
      dev.simmux.v1.ScreenshotResponse> getScreenshotMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Screenshot",
      requestType = dev.simmux.v1.ScreenshotRequest.class,
      responseType = dev.simmux.v1.ScreenshotResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ScreenshotRequest,
      dev.simmux.v1.ScreenshotResponse> getScreenshotMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ScreenshotRequest, dev.simmux.v1.ScreenshotResponse> getScreenshotMethod;
    if ((getScreenshotMethod = ScreenServiceGrpc.getScreenshotMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getScreenshotMethod = ScreenServiceGrpc.getScreenshotMethod) == null) {
          ScreenServiceGrpc.getScreenshotMethod = getScreenshotMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ScreenshotRequest, dev.simmux.v1.ScreenshotResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Screenshot"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ScreenshotRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ScreenshotResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("Screenshot"))
              .build();
        }
      }
    }
    return getScreenshotMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.RecordRequest,
      dev.simmux.v1.RecordResponse> getRecordMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Record",
      requestType = dev.simmux.v1.RecordRequest.class,
      responseType = dev.simmux.v1.RecordResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.RecordRequest,
      dev.simmux.v1.RecordResponse> getRecordMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.RecordRequest, dev.simmux.v1.RecordResponse> getRecordMethod;
    if ((getRecordMethod = ScreenServiceGrpc.getRecordMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getRecordMethod = ScreenServiceGrpc.getRecordMethod) == null) {
          ScreenServiceGrpc.getRecordMethod = getRecordMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.RecordRequest, dev.simmux.v1.RecordResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Record"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RecordRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RecordResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("Record"))
              .build();
        }
      }
    }
    return getRecordMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListFeedsRequest,
      dev.simmux.v1.ListFeedsResponse> getListFeedsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListFeeds",
      requestType = dev.simmux.v1.ListFeedsRequest.class,
      responseType = dev.simmux.v1.ListFeedsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListFeedsRequest,
      dev.simmux.v1.ListFeedsResponse> getListFeedsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListFeedsRequest, dev.simmux.v1.ListFeedsResponse> getListFeedsMethod;
    if ((getListFeedsMethod = ScreenServiceGrpc.getListFeedsMethod) == null) {
      synchronized (ScreenServiceGrpc.class) {
        if ((getListFeedsMethod = ScreenServiceGrpc.getListFeedsMethod) == null) {
          ScreenServiceGrpc.getListFeedsMethod = getListFeedsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListFeedsRequest, dev.simmux.v1.ListFeedsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListFeeds"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListFeedsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListFeedsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ScreenServiceMethodDescriptorSupplier("ListFeeds"))
              .build();
        }
      }
    }
    return getListFeedsMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static ScreenServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ScreenServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ScreenServiceStub>() {
        @java.lang.Override
        public ScreenServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ScreenServiceStub(channel, callOptions);
        }
      };
    return ScreenServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static ScreenServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ScreenServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ScreenServiceBlockingV2Stub>() {
        @java.lang.Override
        public ScreenServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ScreenServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return ScreenServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static ScreenServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ScreenServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ScreenServiceBlockingStub>() {
        @java.lang.Override
        public ScreenServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ScreenServiceBlockingStub(channel, callOptions);
        }
      };
    return ScreenServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static ScreenServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ScreenServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ScreenServiceFutureStub>() {
        @java.lang.Override
        public ScreenServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ScreenServiceFutureStub(channel, callOptions);
        }
      };
    return ScreenServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Streams the screen until cancelled: a format, the current frame, then each new frame. It outlives a stalled source,
     * and ends with DEVICE_NOT_RUNNING after a GONE status. A reader that falls behind skips to a keyframe. On a link
     * that may be narrower than the video, use Attach. Fails with LIMIT_EXCEEDED past 256 viewers of a device, or 8
     * different `limits` among them.
     * </pre>
     */
    default void watch(dev.simmux.v1.WatchRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWatchMethod(), responseObserver);
    }

    /**
     * <pre>
     * The same events as Watch, paced by acknowledgements, with input going back. The first request is `start`.
     * A viewer whose link is narrower than the video moves to a smaller rendition, and back when the link recovers.
     * Input needs the agent scope; more than 1,000 events a second end the stream with LIMIT_EXCEEDED. Closing the
     * request side ends the stream once its input is sent. Fingers and keys that are down at the end are lifted.
     * </pre>
     */
    default io.grpc.stub.StreamObserver<dev.simmux.v1.AttachRequest> attach(
        io.grpc.stub.StreamObserver<dev.simmux.v1.AttachResponse> responseObserver) {
      return io.grpc.stub.ServerCalls.asyncUnimplementedStreamingCall(getAttachMethod(), responseObserver);
    }

    /**
     * <pre>
     * Sends events in order, and returns once the source has accepted them. Pressed touches and keys are then released.
     * Nothing is sent unless every event is valid. Fails with UNSUPPORTED, TEXT_UNSUPPORTED, INPUT_FAILED or
     * DEVICE_CLAIMED.
     * </pre>
     */
    default void sendInput(dev.simmux.v1.SendInputRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SendInputResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSendInputMethod(), responseObserver);
    }

    /**
     * <pre>
     * The current frame, upright. A stalled source fails with SOURCE_STALLED rather than return a stale frame.
     * </pre>
     */
    default void screenshot(dev.simmux.v1.ScreenshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ScreenshotResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getScreenshotMethod(), responseObserver);
    }

    /**
     * <pre>
     * Streams a fragmented MP4 of the source's own video until cancelled. It begins with the first response, at a
     * keyframe of the current frame, and contains nothing older. The file plays when cut after any response, and is
     * written every 250 ms. Ends with DEVICE_NOT_RUNNING when the device stops, and with LIMIT_EXCEEDED when it is 64 MiB
     * behind.
     * </pre>
     */
    default void record(dev.simmux.v1.RecordRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RecordResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRecordMethod(), responseObserver);
    }

    /**
     * <pre>
     * Rates, viewers and reconnects of each device whose screen has been used since it started. Opens no video.
     * </pre>
     */
    default void listFeeds(dev.simmux.v1.ListFeedsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListFeedsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListFeedsMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service ScreenService.
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public static abstract class ScreenServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return ScreenServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service ScreenService.
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public static final class ScreenServiceStub
      extends io.grpc.stub.AbstractAsyncStub<ScreenServiceStub> {
    private ScreenServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ScreenServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ScreenServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Streams the screen until cancelled: a format, the current frame, then each new frame. It outlives a stalled source,
     * and ends with DEVICE_NOT_RUNNING after a GONE status. A reader that falls behind skips to a keyframe. On a link
     * that may be narrower than the video, use Attach. Fails with LIMIT_EXCEEDED past 256 viewers of a device, or 8
     * different `limits` among them.
     * </pre>
     */
    public void watch(dev.simmux.v1.WatchRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWatchMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The same events as Watch, paced by acknowledgements, with input going back. The first request is `start`.
     * A viewer whose link is narrower than the video moves to a smaller rendition, and back when the link recovers.
     * Input needs the agent scope; more than 1,000 events a second end the stream with LIMIT_EXCEEDED. Closing the
     * request side ends the stream once its input is sent. Fingers and keys that are down at the end are lifted.
     * </pre>
     */
    public io.grpc.stub.StreamObserver<dev.simmux.v1.AttachRequest> attach(
        io.grpc.stub.StreamObserver<dev.simmux.v1.AttachResponse> responseObserver) {
      return io.grpc.stub.ClientCalls.asyncBidiStreamingCall(
          getChannel().newCall(getAttachMethod(), getCallOptions()), responseObserver);
    }

    /**
     * <pre>
     * Sends events in order, and returns once the source has accepted them. Pressed touches and keys are then released.
     * Nothing is sent unless every event is valid. Fails with UNSUPPORTED, TEXT_UNSUPPORTED, INPUT_FAILED or
     * DEVICE_CLAIMED.
     * </pre>
     */
    public void sendInput(dev.simmux.v1.SendInputRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SendInputResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSendInputMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The current frame, upright. A stalled source fails with SOURCE_STALLED rather than return a stale frame.
     * </pre>
     */
    public void screenshot(dev.simmux.v1.ScreenshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ScreenshotResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getScreenshotMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Streams a fragmented MP4 of the source's own video until cancelled. It begins with the first response, at a
     * keyframe of the current frame, and contains nothing older. The file plays when cut after any response, and is
     * written every 250 ms. Ends with DEVICE_NOT_RUNNING when the device stops, and with LIMIT_EXCEEDED when it is 64 MiB
     * behind.
     * </pre>
     */
    public void record(dev.simmux.v1.RecordRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RecordResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getRecordMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Rates, viewers and reconnects of each device whose screen has been used since it started. Opens no video.
     * </pre>
     */
    public void listFeeds(dev.simmux.v1.ListFeedsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListFeedsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListFeedsMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service ScreenService.
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public static final class ScreenServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<ScreenServiceBlockingV2Stub> {
    private ScreenServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ScreenServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ScreenServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Streams the screen until cancelled: a format, the current frame, then each new frame. It outlives a stalled source,
     * and ends with DEVICE_NOT_RUNNING after a GONE status. A reader that falls behind skips to a keyframe. On a link
     * that may be narrower than the video, use Attach. Fails with LIMIT_EXCEEDED past 256 viewers of a device, or 8
     * different `limits` among them.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WatchResponse>
        watch(dev.simmux.v1.WatchRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The same events as Watch, paced by acknowledgements, with input going back. The first request is `start`.
     * A viewer whose link is narrower than the video moves to a smaller rendition, and back when the link recovers.
     * Input needs the agent scope; more than 1,000 events a second end the stream with LIMIT_EXCEEDED. Closing the
     * request side ends the stream once its input is sent. Fingers and keys that are down at the end are lifted.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<dev.simmux.v1.AttachRequest, dev.simmux.v1.AttachResponse>
        attach() {
      return io.grpc.stub.ClientCalls.blockingBidiStreamingCall(
          getChannel(), getAttachMethod(), getCallOptions());
    }

    /**
     * <pre>
     * Sends events in order, and returns once the source has accepted them. Pressed touches and keys are then released.
     * Nothing is sent unless every event is valid. Fails with UNSUPPORTED, TEXT_UNSUPPORTED, INPUT_FAILED or
     * DEVICE_CLAIMED.
     * </pre>
     */
    public dev.simmux.v1.SendInputResponse sendInput(dev.simmux.v1.SendInputRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSendInputMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The current frame, upright. A stalled source fails with SOURCE_STALLED rather than return a stale frame.
     * </pre>
     */
    public dev.simmux.v1.ScreenshotResponse screenshot(dev.simmux.v1.ScreenshotRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getScreenshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Streams a fragmented MP4 of the source's own video until cancelled. It begins with the first response, at a
     * keyframe of the current frame, and contains nothing older. The file plays when cut after any response, and is
     * written every 250 ms. Ends with DEVICE_NOT_RUNNING when the device stops, and with LIMIT_EXCEEDED when it is 64 MiB
     * behind.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.RecordResponse>
        record(dev.simmux.v1.RecordRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getRecordMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Rates, viewers and reconnects of each device whose screen has been used since it started. Opens no video.
     * </pre>
     */
    public dev.simmux.v1.ListFeedsResponse listFeeds(dev.simmux.v1.ListFeedsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListFeedsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service ScreenService.
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public static final class ScreenServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<ScreenServiceBlockingStub> {
    private ScreenServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ScreenServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ScreenServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Streams the screen until cancelled: a format, the current frame, then each new frame. It outlives a stalled source,
     * and ends with DEVICE_NOT_RUNNING after a GONE status. A reader that falls behind skips to a keyframe. On a link
     * that may be narrower than the video, use Attach. Fails with LIMIT_EXCEEDED past 256 viewers of a device, or 8
     * different `limits` among them.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WatchResponse> watch(
        dev.simmux.v1.WatchRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sends events in order, and returns once the source has accepted them. Pressed touches and keys are then released.
     * Nothing is sent unless every event is valid. Fails with UNSUPPORTED, TEXT_UNSUPPORTED, INPUT_FAILED or
     * DEVICE_CLAIMED.
     * </pre>
     */
    public dev.simmux.v1.SendInputResponse sendInput(dev.simmux.v1.SendInputRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSendInputMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The current frame, upright. A stalled source fails with SOURCE_STALLED rather than return a stale frame.
     * </pre>
     */
    public dev.simmux.v1.ScreenshotResponse screenshot(dev.simmux.v1.ScreenshotRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getScreenshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Streams a fragmented MP4 of the source's own video until cancelled. It begins with the first response, at a
     * keyframe of the current frame, and contains nothing older. The file plays when cut after any response, and is
     * written every 250 ms. Ends with DEVICE_NOT_RUNNING when the device stops, and with LIMIT_EXCEEDED when it is 64 MiB
     * behind.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.RecordResponse> record(
        dev.simmux.v1.RecordRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getRecordMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Rates, viewers and reconnects of each device whose screen has been used since it started. Opens no video.
     * </pre>
     */
    public dev.simmux.v1.ListFeedsResponse listFeeds(dev.simmux.v1.ListFeedsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListFeedsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service ScreenService.
   * <pre>
   * A device's video, and input back to it. Every position is a fraction from 0 to 1 of the upright screen, from its
   * top left. Every RPC that takes a device fails with DEVICE_NOT_RUNNING when it is off.
   * </pre>
   */
  public static final class ScreenServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<ScreenServiceFutureStub> {
    private ScreenServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ScreenServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ScreenServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Sends events in order, and returns once the source has accepted them. Pressed touches and keys are then released.
     * Nothing is sent unless every event is valid. Fails with UNSUPPORTED, TEXT_UNSUPPORTED, INPUT_FAILED or
     * DEVICE_CLAIMED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SendInputResponse> sendInput(
        dev.simmux.v1.SendInputRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSendInputMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * The current frame, upright. A stalled source fails with SOURCE_STALLED rather than return a stale frame.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ScreenshotResponse> screenshot(
        dev.simmux.v1.ScreenshotRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getScreenshotMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Rates, viewers and reconnects of each device whose screen has been used since it started. Opens no video.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListFeedsResponse> listFeeds(
        dev.simmux.v1.ListFeedsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListFeedsMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_WATCH = 0;
  private static final int METHODID_SEND_INPUT = 1;
  private static final int METHODID_SCREENSHOT = 2;
  private static final int METHODID_RECORD = 3;
  private static final int METHODID_LIST_FEEDS = 4;
  private static final int METHODID_ATTACH = 5;

  private static final class MethodHandlers<Req, Resp> implements
      io.grpc.stub.ServerCalls.UnaryMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ServerStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ClientStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.BidiStreamingMethod<Req, Resp> {
    private final AsyncService serviceImpl;
    private final int methodId;

    MethodHandlers(AsyncService serviceImpl, int methodId) {
      this.serviceImpl = serviceImpl;
      this.methodId = methodId;
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public void invoke(Req request, io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_WATCH:
          serviceImpl.watch((dev.simmux.v1.WatchRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WatchResponse>) responseObserver);
          break;
        case METHODID_SEND_INPUT:
          serviceImpl.sendInput((dev.simmux.v1.SendInputRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SendInputResponse>) responseObserver);
          break;
        case METHODID_SCREENSHOT:
          serviceImpl.screenshot((dev.simmux.v1.ScreenshotRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ScreenshotResponse>) responseObserver);
          break;
        case METHODID_RECORD:
          serviceImpl.record((dev.simmux.v1.RecordRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.RecordResponse>) responseObserver);
          break;
        case METHODID_LIST_FEEDS:
          serviceImpl.listFeeds((dev.simmux.v1.ListFeedsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListFeedsResponse>) responseObserver);
          break;
        default:
          throw new AssertionError();
      }
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public io.grpc.stub.StreamObserver<Req> invoke(
        io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_ATTACH:
          return (io.grpc.stub.StreamObserver<Req>) serviceImpl.attach(
              (io.grpc.stub.StreamObserver<dev.simmux.v1.AttachResponse>) responseObserver);
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getWatchMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WatchRequest,
              dev.simmux.v1.WatchResponse>(
                service, METHODID_WATCH)))
        .addMethod(
          getAttachMethod(),
          io.grpc.stub.ServerCalls.asyncBidiStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.AttachRequest,
              dev.simmux.v1.AttachResponse>(
                service, METHODID_ATTACH)))
        .addMethod(
          getSendInputMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SendInputRequest,
              dev.simmux.v1.SendInputResponse>(
                service, METHODID_SEND_INPUT)))
        .addMethod(
          getScreenshotMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ScreenshotRequest,
              dev.simmux.v1.ScreenshotResponse>(
                service, METHODID_SCREENSHOT)))
        .addMethod(
          getRecordMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.RecordRequest,
              dev.simmux.v1.RecordResponse>(
                service, METHODID_RECORD)))
        .addMethod(
          getListFeedsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListFeedsRequest,
              dev.simmux.v1.ListFeedsResponse>(
                service, METHODID_LIST_FEEDS)))
        .build();
  }

  private static abstract class ScreenServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    ScreenServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.ScreenProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("ScreenService");
    }
  }

  private static final class ScreenServiceFileDescriptorSupplier
      extends ScreenServiceBaseDescriptorSupplier {
    ScreenServiceFileDescriptorSupplier() {}
  }

  private static final class ScreenServiceMethodDescriptorSupplier
      extends ScreenServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    ScreenServiceMethodDescriptorSupplier(java.lang.String methodName) {
      this.methodName = methodName;
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.MethodDescriptor getMethodDescriptor() {
      return getServiceDescriptor().findMethodByName(methodName);
    }
  }

  private static volatile io.grpc.ServiceDescriptor serviceDescriptor;

  public static io.grpc.ServiceDescriptor getServiceDescriptor() {
    io.grpc.ServiceDescriptor result = serviceDescriptor;
    if (result == null) {
      synchronized (ScreenServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new ScreenServiceFileDescriptorSupplier())
              .addMethod(getWatchMethod())
              .addMethod(getAttachMethod())
              .addMethod(getSendInputMethod())
              .addMethod(getScreenshotMethod())
              .addMethod(getRecordMethod())
              .addMethod(getListFeedsMethod())
              .build();
        }
      }
    }
    return result;
  }
}
