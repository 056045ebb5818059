package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Lists, starts and stops devices.
 * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
 * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
 * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
 * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class DeviceServiceGrpc {

  private DeviceServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.DeviceService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListDevicesRequest,
      dev.simmux.v1.ListDevicesResponse> getListDevicesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListDevices",
      requestType = dev.simmux.v1.ListDevicesRequest.class,
      responseType = dev.simmux.v1.ListDevicesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListDevicesRequest,
      dev.simmux.v1.ListDevicesResponse> getListDevicesMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListDevicesRequest, dev.simmux.v1.ListDevicesResponse> getListDevicesMethod;
    if ((getListDevicesMethod = DeviceServiceGrpc.getListDevicesMethod) == null) {
      synchronized (DeviceServiceGrpc.class) {
        if ((getListDevicesMethod = DeviceServiceGrpc.getListDevicesMethod) == null) {
          DeviceServiceGrpc.getListDevicesMethod = getListDevicesMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListDevicesRequest, dev.simmux.v1.ListDevicesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListDevices"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListDevicesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListDevicesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DeviceServiceMethodDescriptorSupplier("ListDevices"))
              .build();
        }
      }
    }
    return getListDevicesMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WatchDevicesRequest,
      dev.simmux.v1.WatchDevicesResponse> getWatchDevicesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "WatchDevices",
      requestType = dev.simmux.v1.WatchDevicesRequest.class,
      responseType = dev.simmux.v1.WatchDevicesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WatchDevicesRequest,
      dev.simmux.v1.WatchDevicesResponse> getWatchDevicesMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WatchDevicesRequest, dev.simmux.v1.WatchDevicesResponse> getWatchDevicesMethod;
    if ((getWatchDevicesMethod = DeviceServiceGrpc.getWatchDevicesMethod) == null) {
      synchronized (DeviceServiceGrpc.class) {
        if ((getWatchDevicesMethod = DeviceServiceGrpc.getWatchDevicesMethod) == null) {
          DeviceServiceGrpc.getWatchDevicesMethod = getWatchDevicesMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WatchDevicesRequest, dev.simmux.v1.WatchDevicesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "WatchDevices"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchDevicesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchDevicesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DeviceServiceMethodDescriptorSupplier("WatchDevices"))
              .build();
        }
      }
    }
    return getWatchDevicesMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.BootDeviceRequest,
      dev.simmux.v1.BootDeviceResponse> getBootDeviceMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "BootDevice",
      requestType = dev.simmux.v1.BootDeviceRequest.class,
      responseType = dev.simmux.v1.BootDeviceResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.BootDeviceRequest,
      dev.simmux.v1.BootDeviceResponse> getBootDeviceMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.BootDeviceRequest, dev.simmux.v1.BootDeviceResponse> getBootDeviceMethod;
    if ((getBootDeviceMethod = DeviceServiceGrpc.getBootDeviceMethod) == null) {
      synchronized (DeviceServiceGrpc.class) {
        if ((getBootDeviceMethod = DeviceServiceGrpc.getBootDeviceMethod) == null) {
          DeviceServiceGrpc.getBootDeviceMethod = getBootDeviceMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.BootDeviceRequest, dev.simmux.v1.BootDeviceResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "BootDevice"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.BootDeviceRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.BootDeviceResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DeviceServiceMethodDescriptorSupplier("BootDevice"))
              .build();
        }
      }
    }
    return getBootDeviceMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ShutdownDeviceRequest,
      dev.simmux.v1.ShutdownDeviceResponse> getShutdownDeviceMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ShutdownDevice",
      requestType = dev.simmux.v1.ShutdownDeviceRequest.class,
      responseType = dev.simmux.v1.ShutdownDeviceResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ShutdownDeviceRequest,
      dev.simmux.v1.ShutdownDeviceResponse> getShutdownDeviceMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ShutdownDeviceRequest, dev.simmux.v1.ShutdownDeviceResponse> getShutdownDeviceMethod;
    if ((getShutdownDeviceMethod = DeviceServiceGrpc.getShutdownDeviceMethod) == null) {
      synchronized (DeviceServiceGrpc.class) {
        if ((getShutdownDeviceMethod = DeviceServiceGrpc.getShutdownDeviceMethod) == null) {
          DeviceServiceGrpc.getShutdownDeviceMethod = getShutdownDeviceMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ShutdownDeviceRequest, dev.simmux.v1.ShutdownDeviceResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ShutdownDevice"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ShutdownDeviceRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ShutdownDeviceResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DeviceServiceMethodDescriptorSupplier("ShutdownDevice"))
              .build();
        }
      }
    }
    return getShutdownDeviceMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static DeviceServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DeviceServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DeviceServiceStub>() {
        @java.lang.Override
        public DeviceServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DeviceServiceStub(channel, callOptions);
        }
      };
    return DeviceServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static DeviceServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DeviceServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DeviceServiceBlockingV2Stub>() {
        @java.lang.Override
        public DeviceServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DeviceServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return DeviceServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static DeviceServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DeviceServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DeviceServiceBlockingStub>() {
        @java.lang.Override
        public DeviceServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DeviceServiceBlockingStub(channel, callOptions);
        }
      };
    return DeviceServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static DeviceServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DeviceServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DeviceServiceFutureStub>() {
        @java.lang.Override
        public DeviceServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DeviceServiceFutureStub(channel, callOptions);
        }
      };
    return DeviceServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Every device on every host, from the daemon's memory. A host that is still connecting is waited for until it is
     * 3 s old; a slow or dead one adds a problem and delays nothing.
     * </pre>
     */
    default void listDevices(dev.simmux.v1.ListDevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListDevicesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListDevicesMethod(), responseObserver);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled. A slow reader gets only the newest list.
     * </pre>
     */
    default void watchDevices(dev.simmux.v1.WatchDevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchDevicesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWatchDevicesMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts a device and streams progress until it is usable; the last message contains the device. A running device
     * succeeds immediately. Booting a pool rents a new device with a name of its own. Fails with BOOT_FAILED, TIMED_OUT,
     * NO_CAPACITY, HOST_UNAVAILABLE, or PERMISSION_DENIED for an agent that may not start a billed device.
     * </pre>
     */
    default void bootDevice(dev.simmux.v1.BootDeviceRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.BootDeviceResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getBootDeviceMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stops a device, or releases a rented one, and returns once it is off. One that is already off succeeds. Fails with
     * DEVICE_CLAIMED for an agent when another agent has claimed the device, ACTION_FAILED or HOST_UNAVAILABLE.
     * </pre>
     */
    default void shutdownDevice(dev.simmux.v1.ShutdownDeviceRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ShutdownDeviceResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getShutdownDeviceMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service DeviceService.
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public static abstract class DeviceServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return DeviceServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service DeviceService.
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public static final class DeviceServiceStub
      extends io.grpc.stub.AbstractAsyncStub<DeviceServiceStub> {
    private DeviceServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DeviceServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DeviceServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every device on every host, from the daemon's memory. A host that is still connecting is waited for until it is
     * 3 s old; a slow or dead one adds a problem and delays nothing.
     * </pre>
     */
    public void listDevices(dev.simmux.v1.ListDevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListDevicesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListDevicesMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled. A slow reader gets only the newest list.
     * </pre>
     */
    public void watchDevices(dev.simmux.v1.WatchDevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchDevicesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWatchDevicesMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts a device and streams progress until it is usable; the last message contains the device. A running device
     * succeeds immediately. Booting a pool rents a new device with a name of its own. Fails with BOOT_FAILED, TIMED_OUT,
     * NO_CAPACITY, HOST_UNAVAILABLE, or PERMISSION_DENIED for an agent that may not start a billed device.
     * </pre>
     */
    public void bootDevice(dev.simmux.v1.BootDeviceRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.BootDeviceResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getBootDeviceMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stops a device, or releases a rented one, and returns once it is off. One that is already off succeeds. Fails with
     * DEVICE_CLAIMED for an agent when another agent has claimed the device, ACTION_FAILED or HOST_UNAVAILABLE.
     * </pre>
     */
    public void shutdownDevice(dev.simmux.v1.ShutdownDeviceRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ShutdownDeviceResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getShutdownDeviceMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service DeviceService.
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public static final class DeviceServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<DeviceServiceBlockingV2Stub> {
    private DeviceServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DeviceServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DeviceServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Every device on every host, from the daemon's memory. A host that is still connecting is waited for until it is
     * 3 s old; a slow or dead one adds a problem and delays nothing.
     * </pre>
     */
    public dev.simmux.v1.ListDevicesResponse listDevices(dev.simmux.v1.ListDevicesRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled. A slow reader gets only the newest list.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WatchDevicesResponse>
        watchDevices(dev.simmux.v1.WatchDevicesRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWatchDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a device and streams progress until it is usable; the last message contains the device. A running device
     * succeeds immediately. Booting a pool rents a new device with a name of its own. Fails with BOOT_FAILED, TIMED_OUT,
     * NO_CAPACITY, HOST_UNAVAILABLE, or PERMISSION_DENIED for an agent that may not start a billed device.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.BootDeviceResponse>
        bootDevice(dev.simmux.v1.BootDeviceRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getBootDeviceMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a device, or releases a rented one, and returns once it is off. One that is already off succeeds. Fails with
     * DEVICE_CLAIMED for an agent when another agent has claimed the device, ACTION_FAILED or HOST_UNAVAILABLE.
     * </pre>
     */
    public dev.simmux.v1.ShutdownDeviceResponse shutdownDevice(dev.simmux.v1.ShutdownDeviceRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getShutdownDeviceMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service DeviceService.
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public static final class DeviceServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<DeviceServiceBlockingStub> {
    private DeviceServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DeviceServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DeviceServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every device on every host, from the daemon's memory. A host that is still connecting is waited for until it is
     * 3 s old; a slow or dead one adds a problem and delays nothing.
     * </pre>
     */
    public dev.simmux.v1.ListDevicesResponse listDevices(dev.simmux.v1.ListDevicesRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The whole list now, and again after each change, until cancelled. A slow reader gets only the newest list.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WatchDevicesResponse> watchDevices(
        dev.simmux.v1.WatchDevicesRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWatchDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a device and streams progress until it is usable; the last message contains the device. A running device
     * succeeds immediately. Booting a pool rents a new device with a name of its own. Fails with BOOT_FAILED, TIMED_OUT,
     * NO_CAPACITY, HOST_UNAVAILABLE, or PERMISSION_DENIED for an agent that may not start a billed device.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.BootDeviceResponse> bootDevice(
        dev.simmux.v1.BootDeviceRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getBootDeviceMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a device, or releases a rented one, and returns once it is off. One that is already off succeeds. Fails with
     * DEVICE_CLAIMED for an agent when another agent has claimed the device, ACTION_FAILED or HOST_UNAVAILABLE.
     * </pre>
     */
    public dev.simmux.v1.ShutdownDeviceResponse shutdownDevice(dev.simmux.v1.ShutdownDeviceRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getShutdownDeviceMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service DeviceService.
   * <pre>
   * Lists, starts and stops devices.
   * Wherever a request in this package has a `device`, it accepts a full name (`HOST/ID`), or any id, display name or
   * prefix of one that fits a single device, in any letter case; among several that fit, a single running one wins. Empty
   * means the only running device. A `physical` device never wins over another that fits, so empty selects it only if no
   * other device is listed. Otherwise the call fails with DEVICE_NOT_FOUND or DEVICE_AMBIGUOUS.
   * </pre>
   */
  public static final class DeviceServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<DeviceServiceFutureStub> {
    private DeviceServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DeviceServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DeviceServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Every device on every host, from the daemon's memory. A host that is still connecting is waited for until it is
     * 3 s old; a slow or dead one adds a problem and delays nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListDevicesResponse> listDevices(
        dev.simmux.v1.ListDevicesRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListDevicesMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stops a device, or releases a rented one, and returns once it is off. One that is already off succeeds. Fails with
     * DEVICE_CLAIMED for an agent when another agent has claimed the device, ACTION_FAILED or HOST_UNAVAILABLE.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ShutdownDeviceResponse> shutdownDevice(
        dev.simmux.v1.ShutdownDeviceRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getShutdownDeviceMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_DEVICES = 0;
  private static final int METHODID_WATCH_DEVICES = 1;
  private static final int METHODID_BOOT_DEVICE = 2;
  private static final int METHODID_SHUTDOWN_DEVICE = 3;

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
        case METHODID_LIST_DEVICES:
          serviceImpl.listDevices((dev.simmux.v1.ListDevicesRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListDevicesResponse>) responseObserver);
          break;
        case METHODID_WATCH_DEVICES:
          serviceImpl.watchDevices((dev.simmux.v1.WatchDevicesRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WatchDevicesResponse>) responseObserver);
          break;
        case METHODID_BOOT_DEVICE:
          serviceImpl.bootDevice((dev.simmux.v1.BootDeviceRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.BootDeviceResponse>) responseObserver);
          break;
        case METHODID_SHUTDOWN_DEVICE:
          serviceImpl.shutdownDevice((dev.simmux.v1.ShutdownDeviceRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ShutdownDeviceResponse>) responseObserver);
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
          getListDevicesMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListDevicesRequest,
              dev.simmux.v1.ListDevicesResponse>(
                service, METHODID_LIST_DEVICES)))
        .addMethod(
          getWatchDevicesMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WatchDevicesRequest,
              dev.simmux.v1.WatchDevicesResponse>(
                service, METHODID_WATCH_DEVICES)))
        .addMethod(
          getBootDeviceMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.BootDeviceRequest,
              dev.simmux.v1.BootDeviceResponse>(
                service, METHODID_BOOT_DEVICE)))
        .addMethod(
          getShutdownDeviceMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ShutdownDeviceRequest,
              dev.simmux.v1.ShutdownDeviceResponse>(
                service, METHODID_SHUTDOWN_DEVICE)))
        .build();
  }

  private static abstract class DeviceServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    DeviceServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.DeviceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("DeviceService");
    }
  }

  private static final class DeviceServiceFileDescriptorSupplier
      extends DeviceServiceBaseDescriptorSupplier {
    DeviceServiceFileDescriptorSupplier() {}
  }

  private static final class DeviceServiceMethodDescriptorSupplier
      extends DeviceServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    DeviceServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (DeviceServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new DeviceServiceFileDescriptorSupplier())
              .addMethod(getListDevicesMethod())
              .addMethod(getWatchDevicesMethod())
              .addMethod(getBootDeviceMethod())
              .addMethod(getShutdownDeviceMethod())
              .build();
        }
      }
    }
    return result;
  }
}
