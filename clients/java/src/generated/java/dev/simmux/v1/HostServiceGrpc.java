package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
 * kept. An unknown host name fails with NOT_FOUND.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class HostServiceGrpc {

  private HostServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.HostService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListHostsRequest,
      dev.simmux.v1.ListHostsResponse> getListHostsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListHosts",
      requestType = dev.simmux.v1.ListHostsRequest.class,
      responseType = dev.simmux.v1.ListHostsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListHostsRequest,
      dev.simmux.v1.ListHostsResponse> getListHostsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListHostsRequest, dev.simmux.v1.ListHostsResponse> getListHostsMethod;
    if ((getListHostsMethod = HostServiceGrpc.getListHostsMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getListHostsMethod = HostServiceGrpc.getListHostsMethod) == null) {
          HostServiceGrpc.getListHostsMethod = getListHostsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListHostsRequest, dev.simmux.v1.ListHostsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListHosts"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListHostsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListHostsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("ListHosts"))
              .build();
        }
      }
    }
    return getListHostsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WatchHostsRequest,
      dev.simmux.v1.WatchHostsResponse> getWatchHostsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "WatchHosts",
      requestType = dev.simmux.v1.WatchHostsRequest.class,
      responseType = dev.simmux.v1.WatchHostsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WatchHostsRequest,
      dev.simmux.v1.WatchHostsResponse> getWatchHostsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WatchHostsRequest, dev.simmux.v1.WatchHostsResponse> getWatchHostsMethod;
    if ((getWatchHostsMethod = HostServiceGrpc.getWatchHostsMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getWatchHostsMethod = HostServiceGrpc.getWatchHostsMethod) == null) {
          HostServiceGrpc.getWatchHostsMethod = getWatchHostsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WatchHostsRequest, dev.simmux.v1.WatchHostsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "WatchHosts"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchHostsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchHostsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("WatchHosts"))
              .build();
        }
      }
    }
    return getWatchHostsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.AddHostRequest,
      dev.simmux.v1.AddHostResponse> getAddHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "AddHost",
      requestType = dev.simmux.v1.AddHostRequest.class,
      responseType = dev.simmux.v1.AddHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.AddHostRequest,
      dev.simmux.v1.AddHostResponse> getAddHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.AddHostRequest, dev.simmux.v1.AddHostResponse> getAddHostMethod;
    if ((getAddHostMethod = HostServiceGrpc.getAddHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getAddHostMethod = HostServiceGrpc.getAddHostMethod) == null) {
          HostServiceGrpc.getAddHostMethod = getAddHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.AddHostRequest, dev.simmux.v1.AddHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "AddHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AddHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AddHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("AddHost"))
              .build();
        }
      }
    }
    return getAddHostMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.RemoveHostRequest,
      dev.simmux.v1.RemoveHostResponse> getRemoveHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "RemoveHost",
      requestType = dev.simmux.v1.RemoveHostRequest.class,
      responseType = dev.simmux.v1.RemoveHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.RemoveHostRequest,
      dev.simmux.v1.RemoveHostResponse> getRemoveHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.RemoveHostRequest, dev.simmux.v1.RemoveHostResponse> getRemoveHostMethod;
    if ((getRemoveHostMethod = HostServiceGrpc.getRemoveHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getRemoveHostMethod = HostServiceGrpc.getRemoveHostMethod) == null) {
          HostServiceGrpc.getRemoveHostMethod = getRemoveHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.RemoveHostRequest, dev.simmux.v1.RemoveHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "RemoveHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RemoveHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RemoveHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("RemoveHost"))
              .build();
        }
      }
    }
    return getRemoveHostMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.StartHostRequest,
      dev.simmux.v1.StartHostResponse> getStartHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "StartHost",
      requestType = dev.simmux.v1.StartHostRequest.class,
      responseType = dev.simmux.v1.StartHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.StartHostRequest,
      dev.simmux.v1.StartHostResponse> getStartHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.StartHostRequest, dev.simmux.v1.StartHostResponse> getStartHostMethod;
    if ((getStartHostMethod = HostServiceGrpc.getStartHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getStartHostMethod = HostServiceGrpc.getStartHostMethod) == null) {
          HostServiceGrpc.getStartHostMethod = getStartHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.StartHostRequest, dev.simmux.v1.StartHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "StartHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StartHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StartHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("StartHost"))
              .build();
        }
      }
    }
    return getStartHostMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.StopHostRequest,
      dev.simmux.v1.StopHostResponse> getStopHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "StopHost",
      requestType = dev.simmux.v1.StopHostRequest.class,
      responseType = dev.simmux.v1.StopHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.StopHostRequest,
      dev.simmux.v1.StopHostResponse> getStopHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.StopHostRequest, dev.simmux.v1.StopHostResponse> getStopHostMethod;
    if ((getStopHostMethod = HostServiceGrpc.getStopHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getStopHostMethod = HostServiceGrpc.getStopHostMethod) == null) {
          HostServiceGrpc.getStopHostMethod = getStopHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.StopHostRequest, dev.simmux.v1.StopHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "StopHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StopHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.StopHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("StopHost"))
              .build();
        }
      }
    }
    return getStopHostMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ProbeHostRequest,
      dev.simmux.v1.ProbeHostResponse> getProbeHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ProbeHost",
      requestType = dev.simmux.v1.ProbeHostRequest.class,
      responseType = dev.simmux.v1.ProbeHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ProbeHostRequest,
      dev.simmux.v1.ProbeHostResponse> getProbeHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ProbeHostRequest, dev.simmux.v1.ProbeHostResponse> getProbeHostMethod;
    if ((getProbeHostMethod = HostServiceGrpc.getProbeHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getProbeHostMethod = HostServiceGrpc.getProbeHostMethod) == null) {
          HostServiceGrpc.getProbeHostMethod = getProbeHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ProbeHostRequest, dev.simmux.v1.ProbeHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ProbeHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ProbeHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ProbeHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("ProbeHost"))
              .build();
        }
      }
    }
    return getProbeHostMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SetUpHostRequest,
      dev.simmux.v1.SetUpHostResponse> getSetUpHostMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SetUpHost",
      requestType = dev.simmux.v1.SetUpHostRequest.class,
      responseType = dev.simmux.v1.SetUpHostResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SetUpHostRequest,
      dev.simmux.v1.SetUpHostResponse> getSetUpHostMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SetUpHostRequest, dev.simmux.v1.SetUpHostResponse> getSetUpHostMethod;
    if ((getSetUpHostMethod = HostServiceGrpc.getSetUpHostMethod) == null) {
      synchronized (HostServiceGrpc.class) {
        if ((getSetUpHostMethod = HostServiceGrpc.getSetUpHostMethod) == null) {
          HostServiceGrpc.getSetUpHostMethod = getSetUpHostMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SetUpHostRequest, dev.simmux.v1.SetUpHostResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SetUpHost"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetUpHostRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetUpHostResponse.getDefaultInstance()))
              .setSchemaDescriptor(new HostServiceMethodDescriptorSupplier("SetUpHost"))
              .build();
        }
      }
    }
    return getSetUpHostMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static HostServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<HostServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<HostServiceStub>() {
        @java.lang.Override
        public HostServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new HostServiceStub(channel, callOptions);
        }
      };
    return HostServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static HostServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<HostServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<HostServiceBlockingV2Stub>() {
        @java.lang.Override
        public HostServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new HostServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return HostServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static HostServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<HostServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<HostServiceBlockingStub>() {
        @java.lang.Override
        public HostServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new HostServiceBlockingStub(channel, callOptions);
        }
      };
    return HostServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static HostServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<HostServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<HostServiceFutureStub>() {
        @java.lang.Override
        public HostServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new HostServiceFutureStub(channel, callOptions);
        }
      };
    return HostServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Every host with its state. Settings are never returned, since they contain secrets.
     * </pre>
     */
    default void listHosts(dev.simmux.v1.ListHostsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListHostsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListHostsMethod(), responseObserver);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled.
     * </pre>
     */
    default void watchHosts(dev.simmux.v1.WatchHostsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchHostsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWatchHostsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Saves a host and starts it. Returns once it is ready or has a problem, or after 20 s while it still connects.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT (naming the setting) or STORAGE_FAILED.
     * </pre>
     */
    default void addHost(dev.simmux.v1.AddHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AddHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getAddHostMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stops a host and deletes it from the configuration. Its rented devices are released.
     * </pre>
     */
    default void removeHost(dev.simmux.v1.RemoveHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RemoveHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRemoveHostMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts a stopped or failing host afresh, with its settings as the file now has them. Returns as AddHost does.
     * </pre>
     */
    default void startHost(dev.simmux.v1.StartHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StartHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getStartHostMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stops what simmux started for a host, until StartHost or the daemon's next start. Rented devices are released.
     * </pre>
     */
    default void stopHost(dev.simmux.v1.StopHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StopHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getStopHostMethod(), responseObserver);
    }

    /**
     * <pre>
     * Checks what a host needs, and changes nothing.
     * </pre>
     */
    default void probeHost(dev.simmux.v1.ProbeHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ProbeHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getProbeHostMethod(), responseObserver);
    }

    /**
     * <pre>
     * Installs the pinned tools on a local or SSH host, streaming progress. Calling it is the consent to install.
     * Fails with SETUP_NEEDED when a required tool is missing, UNSUPPORTED for other kinds of host, or ACTION_FAILED.
     * It then receives a frame from one running device of each platform, and fails with SOURCE_STALLED without one.
     * </pre>
     */
    default void setUpHost(dev.simmux.v1.SetUpHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetUpHostResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSetUpHostMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service HostService.
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public static abstract class HostServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return HostServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service HostService.
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public static final class HostServiceStub
      extends io.grpc.stub.AbstractAsyncStub<HostServiceStub> {
    private HostServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected HostServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new HostServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every host with its state. Settings are never returned, since they contain secrets.
     * </pre>
     */
    public void listHosts(dev.simmux.v1.ListHostsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListHostsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListHostsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled.
     * </pre>
     */
    public void watchHosts(dev.simmux.v1.WatchHostsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchHostsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWatchHostsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Saves a host and starts it. Returns once it is ready or has a problem, or after 20 s while it still connects.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT (naming the setting) or STORAGE_FAILED.
     * </pre>
     */
    public void addHost(dev.simmux.v1.AddHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AddHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getAddHostMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stops a host and deletes it from the configuration. Its rented devices are released.
     * </pre>
     */
    public void removeHost(dev.simmux.v1.RemoveHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RemoveHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getRemoveHostMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts a stopped or failing host afresh, with its settings as the file now has them. Returns as AddHost does.
     * </pre>
     */
    public void startHost(dev.simmux.v1.StartHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StartHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getStartHostMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stops what simmux started for a host, until StartHost or the daemon's next start. Rented devices are released.
     * </pre>
     */
    public void stopHost(dev.simmux.v1.StopHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.StopHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getStopHostMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Checks what a host needs, and changes nothing.
     * </pre>
     */
    public void probeHost(dev.simmux.v1.ProbeHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ProbeHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getProbeHostMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Installs the pinned tools on a local or SSH host, streaming progress. Calling it is the consent to install.
     * Fails with SETUP_NEEDED when a required tool is missing, UNSUPPORTED for other kinds of host, or ACTION_FAILED.
     * It then receives a frame from one running device of each platform, and fails with SOURCE_STALLED without one.
     * </pre>
     */
    public void setUpHost(dev.simmux.v1.SetUpHostRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetUpHostResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getSetUpHostMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service HostService.
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public static final class HostServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<HostServiceBlockingV2Stub> {
    private HostServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected HostServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new HostServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Every host with its state. Settings are never returned, since they contain secrets.
     * </pre>
     */
    public dev.simmux.v1.ListHostsResponse listHosts(dev.simmux.v1.ListHostsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListHostsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WatchHostsResponse>
        watchHosts(dev.simmux.v1.WatchHostsRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWatchHostsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Saves a host and starts it. Returns once it is ready or has a problem, or after 20 s while it still connects.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT (naming the setting) or STORAGE_FAILED.
     * </pre>
     */
    public dev.simmux.v1.AddHostResponse addHost(dev.simmux.v1.AddHostRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getAddHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a host and deletes it from the configuration. Its rented devices are released.
     * </pre>
     */
    public dev.simmux.v1.RemoveHostResponse removeHost(dev.simmux.v1.RemoveHostRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getRemoveHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a stopped or failing host afresh, with its settings as the file now has them. Returns as AddHost does.
     * </pre>
     */
    public dev.simmux.v1.StartHostResponse startHost(dev.simmux.v1.StartHostRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getStartHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops what simmux started for a host, until StartHost or the daemon's next start. Rented devices are released.
     * </pre>
     */
    public dev.simmux.v1.StopHostResponse stopHost(dev.simmux.v1.StopHostRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getStopHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks what a host needs, and changes nothing.
     * </pre>
     */
    public dev.simmux.v1.ProbeHostResponse probeHost(dev.simmux.v1.ProbeHostRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getProbeHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Installs the pinned tools on a local or SSH host, streaming progress. Calling it is the consent to install.
     * Fails with SETUP_NEEDED when a required tool is missing, UNSUPPORTED for other kinds of host, or ACTION_FAILED.
     * It then receives a frame from one running device of each platform, and fails with SOURCE_STALLED without one.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.SetUpHostResponse>
        setUpHost(dev.simmux.v1.SetUpHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getSetUpHostMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service HostService.
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public static final class HostServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<HostServiceBlockingStub> {
    private HostServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected HostServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new HostServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every host with its state. Settings are never returned, since they contain secrets.
     * </pre>
     */
    public dev.simmux.v1.ListHostsResponse listHosts(dev.simmux.v1.ListHostsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListHostsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WatchHostsResponse> watchHosts(
        dev.simmux.v1.WatchHostsRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWatchHostsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Saves a host and starts it. Returns once it is ready or has a problem, or after 20 s while it still connects.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT (naming the setting) or STORAGE_FAILED.
     * </pre>
     */
    public dev.simmux.v1.AddHostResponse addHost(dev.simmux.v1.AddHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getAddHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a host and deletes it from the configuration. Its rented devices are released.
     * </pre>
     */
    public dev.simmux.v1.RemoveHostResponse removeHost(dev.simmux.v1.RemoveHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getRemoveHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a stopped or failing host afresh, with its settings as the file now has them. Returns as AddHost does.
     * </pre>
     */
    public dev.simmux.v1.StartHostResponse startHost(dev.simmux.v1.StartHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getStartHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops what simmux started for a host, until StartHost or the daemon's next start. Rented devices are released.
     * </pre>
     */
    public dev.simmux.v1.StopHostResponse stopHost(dev.simmux.v1.StopHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getStopHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks what a host needs, and changes nothing.
     * </pre>
     */
    public dev.simmux.v1.ProbeHostResponse probeHost(dev.simmux.v1.ProbeHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getProbeHostMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Installs the pinned tools on a local or SSH host, streaming progress. Calling it is the consent to install.
     * Fails with SETUP_NEEDED when a required tool is missing, UNSUPPORTED for other kinds of host, or ACTION_FAILED.
     * It then receives a frame from one running device of each platform, and fails with SOURCE_STALLED without one.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.SetUpHostResponse> setUpHost(
        dev.simmux.v1.SetUpHostRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getSetUpHostMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service HostService.
   * <pre>
   * Manages hosts, which provide devices. Changes apply immediately and are saved in `config.toml`, whose comments are
   * kept. An unknown host name fails with NOT_FOUND.
   * </pre>
   */
  public static final class HostServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<HostServiceFutureStub> {
    private HostServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected HostServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new HostServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every host with its state. Settings are never returned, since they contain secrets.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListHostsResponse> listHosts(
        dev.simmux.v1.ListHostsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListHostsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Saves a host and starts it. Returns once it is ready or has a problem, or after 20 s while it still connects.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT (naming the setting) or STORAGE_FAILED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.AddHostResponse> addHost(
        dev.simmux.v1.AddHostRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getAddHostMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stops a host and deletes it from the configuration. Its rented devices are released.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.RemoveHostResponse> removeHost(
        dev.simmux.v1.RemoveHostRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getRemoveHostMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Starts a stopped or failing host afresh, with its settings as the file now has them. Returns as AddHost does.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.StartHostResponse> startHost(
        dev.simmux.v1.StartHostRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getStartHostMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stops what simmux started for a host, until StartHost or the daemon's next start. Rented devices are released.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.StopHostResponse> stopHost(
        dev.simmux.v1.StopHostRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getStopHostMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Checks what a host needs, and changes nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ProbeHostResponse> probeHost(
        dev.simmux.v1.ProbeHostRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getProbeHostMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_HOSTS = 0;
  private static final int METHODID_WATCH_HOSTS = 1;
  private static final int METHODID_ADD_HOST = 2;
  private static final int METHODID_REMOVE_HOST = 3;
  private static final int METHODID_START_HOST = 4;
  private static final int METHODID_STOP_HOST = 5;
  private static final int METHODID_PROBE_HOST = 6;
  private static final int METHODID_SET_UP_HOST = 7;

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
        case METHODID_LIST_HOSTS:
          serviceImpl.listHosts((dev.simmux.v1.ListHostsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListHostsResponse>) responseObserver);
          break;
        case METHODID_WATCH_HOSTS:
          serviceImpl.watchHosts((dev.simmux.v1.WatchHostsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WatchHostsResponse>) responseObserver);
          break;
        case METHODID_ADD_HOST:
          serviceImpl.addHost((dev.simmux.v1.AddHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.AddHostResponse>) responseObserver);
          break;
        case METHODID_REMOVE_HOST:
          serviceImpl.removeHost((dev.simmux.v1.RemoveHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.RemoveHostResponse>) responseObserver);
          break;
        case METHODID_START_HOST:
          serviceImpl.startHost((dev.simmux.v1.StartHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.StartHostResponse>) responseObserver);
          break;
        case METHODID_STOP_HOST:
          serviceImpl.stopHost((dev.simmux.v1.StopHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.StopHostResponse>) responseObserver);
          break;
        case METHODID_PROBE_HOST:
          serviceImpl.probeHost((dev.simmux.v1.ProbeHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ProbeHostResponse>) responseObserver);
          break;
        case METHODID_SET_UP_HOST:
          serviceImpl.setUpHost((dev.simmux.v1.SetUpHostRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SetUpHostResponse>) responseObserver);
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
          getListHostsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListHostsRequest,
              dev.simmux.v1.ListHostsResponse>(
                service, METHODID_LIST_HOSTS)))
        .addMethod(
          getWatchHostsMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WatchHostsRequest,
              dev.simmux.v1.WatchHostsResponse>(
                service, METHODID_WATCH_HOSTS)))
        .addMethod(
          getAddHostMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.AddHostRequest,
              dev.simmux.v1.AddHostResponse>(
                service, METHODID_ADD_HOST)))
        .addMethod(
          getRemoveHostMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.RemoveHostRequest,
              dev.simmux.v1.RemoveHostResponse>(
                service, METHODID_REMOVE_HOST)))
        .addMethod(
          getStartHostMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.StartHostRequest,
              dev.simmux.v1.StartHostResponse>(
                service, METHODID_START_HOST)))
        .addMethod(
          getStopHostMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.StopHostRequest,
              dev.simmux.v1.StopHostResponse>(
                service, METHODID_STOP_HOST)))
        .addMethod(
          getProbeHostMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ProbeHostRequest,
              dev.simmux.v1.ProbeHostResponse>(
                service, METHODID_PROBE_HOST)))
        .addMethod(
          getSetUpHostMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.SetUpHostRequest,
              dev.simmux.v1.SetUpHostResponse>(
                service, METHODID_SET_UP_HOST)))
        .build();
  }

  private static abstract class HostServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    HostServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.HostProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("HostService");
    }
  }

  private static final class HostServiceFileDescriptorSupplier
      extends HostServiceBaseDescriptorSupplier {
    HostServiceFileDescriptorSupplier() {}
  }

  private static final class HostServiceMethodDescriptorSupplier
      extends HostServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    HostServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (HostServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new HostServiceFileDescriptorSupplier())
              .addMethod(getListHostsMethod())
              .addMethod(getWatchHostsMethod())
              .addMethod(getAddHostMethod())
              .addMethod(getRemoveHostMethod())
              .addMethod(getStartHostMethod())
              .addMethod(getStopHostMethod())
              .addMethod(getProbeHostMethod())
              .addMethod(getSetUpHostMethod())
              .build();
        }
      }
    }
    return result;
  }
}
