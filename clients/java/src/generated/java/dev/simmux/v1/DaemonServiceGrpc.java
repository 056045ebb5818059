package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * The daemon itself.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class DaemonServiceGrpc {

  private DaemonServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.DaemonService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetDaemonRequest,
      dev.simmux.v1.GetDaemonResponse> getGetDaemonMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetDaemon",
      requestType = dev.simmux.v1.GetDaemonRequest.class,
      responseType = dev.simmux.v1.GetDaemonResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetDaemonRequest,
      dev.simmux.v1.GetDaemonResponse> getGetDaemonMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetDaemonRequest, dev.simmux.v1.GetDaemonResponse> getGetDaemonMethod;
    if ((getGetDaemonMethod = DaemonServiceGrpc.getGetDaemonMethod) == null) {
      synchronized (DaemonServiceGrpc.class) {
        if ((getGetDaemonMethod = DaemonServiceGrpc.getGetDaemonMethod) == null) {
          DaemonServiceGrpc.getGetDaemonMethod = getGetDaemonMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetDaemonRequest, dev.simmux.v1.GetDaemonResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetDaemon"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetDaemonRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetDaemonResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DaemonServiceMethodDescriptorSupplier("GetDaemon"))
              .build();
        }
      }
    }
    return getGetDaemonMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.StopDaemonRequest,
      dev.simmux.v1.StopDaemonResponse> getStopDaemonMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "StopDaemon",
      requestType = dev.simmux.v1.StopDaemonRequest.class,
      responseType = dev.simmux.v1.StopDaemonResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.StopDaemonRequest,
      dev.simmux.v1.StopDaemonResponse> getStopDaemonMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.StopDaemonRequest, dev.simmux.v1.StopDaemonResponse> getStopDaemonMethod;
    if ((getStopDaemonMethod = DaemonServiceGrpc.getStopDaemonMethod) == null) {
      synchronized (DaemonServiceGrpc.class) {
        if ((getStopDaemonMethod = DaemonServiceGrpc.getStopDaemonMethod) == null) {
          DaemonServiceGrpc.getStopDaemonMethod = getStopDaemonMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.StopDaemonRequest, dev.simmux.v1.StopDaemonResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "StopDaemon"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StopDaemonRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StopDaemonResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DaemonServiceMethodDescriptorSupplier("StopDaemon"))
              .build();
        }
      }
    }
    return getStopDaemonMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static DaemonServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DaemonServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DaemonServiceStub>() {
        @java.lang.Override
        public DaemonServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DaemonServiceStub(channel, callOptions);
        }
      };
    return DaemonServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static DaemonServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DaemonServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DaemonServiceBlockingV2Stub>() {
        @java.lang.Override
        public DaemonServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DaemonServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return DaemonServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static DaemonServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DaemonServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DaemonServiceBlockingStub>() {
        @java.lang.Override
        public DaemonServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DaemonServiceBlockingStub(channel, callOptions);
        }
      };
    return DaemonServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static DaemonServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DaemonServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DaemonServiceFutureStub>() {
        @java.lang.Override
        public DaemonServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DaemonServiceFutureStub(channel, callOptions);
        }
      };
    return DaemonServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Its version, identity and use of resources.
     * </pre>
     */
    default void getDaemon(dev.simmux.v1.GetDaemonRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetDaemonResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetDaemonMethod(), responseObserver);
    }

    /**
     * <pre>
     * Ends open calls, stops what the daemon started, and exits, as SIGTERM does. Returns before the exit.
     * </pre>
     */
    default void stopDaemon(dev.simmux.v1.StopDaemonRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StopDaemonResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getStopDaemonMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service DaemonService.
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public static abstract class DaemonServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return DaemonServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service DaemonService.
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public static final class DaemonServiceStub
      extends io.grpc.stub.AbstractAsyncStub<DaemonServiceStub> {
    private DaemonServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DaemonServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DaemonServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Its version, identity and use of resources.
     * </pre>
     */
    public void getDaemon(dev.simmux.v1.GetDaemonRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetDaemonResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetDaemonMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Ends open calls, stops what the daemon started, and exits, as SIGTERM does. Returns before the exit.
     * </pre>
     */
    public void stopDaemon(dev.simmux.v1.StopDaemonRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StopDaemonResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getStopDaemonMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service DaemonService.
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public static final class DaemonServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<DaemonServiceBlockingV2Stub> {
    private DaemonServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DaemonServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DaemonServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Its version, identity and use of resources.
     * </pre>
     */
    public dev.simmux.v1.GetDaemonResponse getDaemon(dev.simmux.v1.GetDaemonRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetDaemonMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends open calls, stops what the daemon started, and exits, as SIGTERM does. Returns before the exit.
     * </pre>
     */
    public dev.simmux.v1.StopDaemonResponse stopDaemon(dev.simmux.v1.StopDaemonRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getStopDaemonMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service DaemonService.
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public static final class DaemonServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<DaemonServiceBlockingStub> {
    private DaemonServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DaemonServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DaemonServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Its version, identity and use of resources.
     * </pre>
     */
    public dev.simmux.v1.GetDaemonResponse getDaemon(dev.simmux.v1.GetDaemonRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetDaemonMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends open calls, stops what the daemon started, and exits, as SIGTERM does. Returns before the exit.
     * </pre>
     */
    public dev.simmux.v1.StopDaemonResponse stopDaemon(dev.simmux.v1.StopDaemonRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getStopDaemonMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service DaemonService.
   * <pre>
   * The daemon itself.
   * </pre>
   */
  public static final class DaemonServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<DaemonServiceFutureStub> {
    private DaemonServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DaemonServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DaemonServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Its version, identity and use of resources.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetDaemonResponse> getDaemon(
        dev.simmux.v1.GetDaemonRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetDaemonMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Ends open calls, stops what the daemon started, and exits, as SIGTERM does. Returns before the exit.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.StopDaemonResponse> stopDaemon(
        dev.simmux.v1.StopDaemonRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getStopDaemonMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_GET_DAEMON = 0;
  private static final int METHODID_STOP_DAEMON = 1;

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
        case METHODID_GET_DAEMON:
          serviceImpl.getDaemon((dev.simmux.v1.GetDaemonRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetDaemonResponse>) responseObserver);
          break;
        case METHODID_STOP_DAEMON:
          serviceImpl.stopDaemon((dev.simmux.v1.StopDaemonRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.StopDaemonResponse>) responseObserver);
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
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getGetDaemonMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetDaemonRequest,
              dev.simmux.v1.GetDaemonResponse>(
                service, METHODID_GET_DAEMON)))
        .addMethod(
          getStopDaemonMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.StopDaemonRequest,
              dev.simmux.v1.StopDaemonResponse>(
                service, METHODID_STOP_DAEMON)))
        .build();
  }

  private static abstract class DaemonServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    DaemonServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.DaemonProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("DaemonService");
    }
  }

  private static final class DaemonServiceFileDescriptorSupplier
      extends DaemonServiceBaseDescriptorSupplier {
    DaemonServiceFileDescriptorSupplier() {}
  }

  private static final class DaemonServiceMethodDescriptorSupplier
      extends DaemonServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    DaemonServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (DaemonServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new DaemonServiceFileDescriptorSupplier())
              .addMethod(getGetDaemonMethod())
              .addMethod(getStopDaemonMethod())
              .build();
        }
      }
    }
    return result;
  }
}
