package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
 * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
 * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
 * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
 * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
 * `xy:X,Y`; or a bare string, which is matched against id, label and value.
 * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
 * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
 * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
 * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class AutomationServiceGrpc {

  private AutomationServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.AutomationService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.DoctorRequest,
      dev.simmux.v1.DoctorResponse> getDoctorMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Doctor",
      requestType = dev.simmux.v1.DoctorRequest.class,
      responseType = dev.simmux.v1.DoctorResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.DoctorRequest,
      dev.simmux.v1.DoctorResponse> getDoctorMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.DoctorRequest, dev.simmux.v1.DoctorResponse> getDoctorMethod;
    if ((getDoctorMethod = AutomationServiceGrpc.getDoctorMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getDoctorMethod = AutomationServiceGrpc.getDoctorMethod) == null) {
          AutomationServiceGrpc.getDoctorMethod = getDoctorMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.DoctorRequest, dev.simmux.v1.DoctorResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Doctor"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DoctorRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DoctorResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Doctor"))
              .build();
        }
      }
    }
    return getDoctorMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.DevicesRequest,
      dev.simmux.v1.DevicesResponse> getDevicesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Devices",
      requestType = dev.simmux.v1.DevicesRequest.class,
      responseType = dev.simmux.v1.DevicesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.DevicesRequest,
      dev.simmux.v1.DevicesResponse> getDevicesMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.DevicesRequest, dev.simmux.v1.DevicesResponse> getDevicesMethod;
    if ((getDevicesMethod = AutomationServiceGrpc.getDevicesMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getDevicesMethod = AutomationServiceGrpc.getDevicesMethod) == null) {
          AutomationServiceGrpc.getDevicesMethod = getDevicesMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.DevicesRequest, dev.simmux.v1.DevicesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Devices"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DevicesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DevicesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Devices"))
              .build();
        }
      }
    }
    return getDevicesMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.AppRequest,
      dev.simmux.v1.AppResponse> getAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "App",
      requestType = dev.simmux.v1.AppRequest.class,
      responseType = dev.simmux.v1.AppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.AppRequest,
      dev.simmux.v1.AppResponse> getAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.AppRequest, dev.simmux.v1.AppResponse> getAppMethod;
    if ((getAppMethod = AutomationServiceGrpc.getAppMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getAppMethod = AutomationServiceGrpc.getAppMethod) == null) {
          AutomationServiceGrpc.getAppMethod = getAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.AppRequest, dev.simmux.v1.AppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "App"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("App"))
              .build();
        }
      }
    }
    return getAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.OpenRequest,
      dev.simmux.v1.OpenResponse> getOpenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Open",
      requestType = dev.simmux.v1.OpenRequest.class,
      responseType = dev.simmux.v1.OpenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.OpenRequest,
      dev.simmux.v1.OpenResponse> getOpenMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.OpenRequest, dev.simmux.v1.OpenResponse> getOpenMethod;
    if ((getOpenMethod = AutomationServiceGrpc.getOpenMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getOpenMethod = AutomationServiceGrpc.getOpenMethod) == null) {
          AutomationServiceGrpc.getOpenMethod = getOpenMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.OpenRequest, dev.simmux.v1.OpenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Open"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.OpenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.OpenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Open"))
              .build();
        }
      }
    }
    return getOpenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SnapshotRequest,
      dev.simmux.v1.SnapshotResponse> getSnapshotMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Snapshot",
      requestType = dev.simmux.v1.SnapshotRequest.class,
      responseType = dev.simmux.v1.SnapshotResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SnapshotRequest,
      dev.simmux.v1.SnapshotResponse> getSnapshotMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SnapshotRequest, dev.simmux.v1.SnapshotResponse> getSnapshotMethod;
    if ((getSnapshotMethod = AutomationServiceGrpc.getSnapshotMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getSnapshotMethod = AutomationServiceGrpc.getSnapshotMethod) == null) {
          AutomationServiceGrpc.getSnapshotMethod = getSnapshotMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SnapshotRequest, dev.simmux.v1.SnapshotResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Snapshot"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SnapshotRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SnapshotResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Snapshot"))
              .build();
        }
      }
    }
    return getSnapshotMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.AutomationServiceScreenshotRequest,
      dev.simmux.v1.AutomationServiceScreenshotResponse> getScreenshotMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Screenshot",
      requestType = dev.simmux.v1.AutomationServiceScreenshotRequest.class,
      responseType = dev.simmux.v1.AutomationServiceScreenshotResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.AutomationServiceScreenshotRequest,
      dev.simmux.v1.AutomationServiceScreenshotResponse> getScreenshotMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.AutomationServiceScreenshotRequest, dev.simmux.v1.AutomationServiceScreenshotResponse> getScreenshotMethod;
    if ((getScreenshotMethod = AutomationServiceGrpc.getScreenshotMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getScreenshotMethod = AutomationServiceGrpc.getScreenshotMethod) == null) {
          AutomationServiceGrpc.getScreenshotMethod = getScreenshotMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.AutomationServiceScreenshotRequest, dev.simmux.v1.AutomationServiceScreenshotResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Screenshot"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AutomationServiceScreenshotRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.AutomationServiceScreenshotResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Screenshot"))
              .build();
        }
      }
    }
    return getScreenshotMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.MeasureRequest,
      dev.simmux.v1.MeasureResponse> getMeasureMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Measure",
      requestType = dev.simmux.v1.MeasureRequest.class,
      responseType = dev.simmux.v1.MeasureResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.MeasureRequest,
      dev.simmux.v1.MeasureResponse> getMeasureMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.MeasureRequest, dev.simmux.v1.MeasureResponse> getMeasureMethod;
    if ((getMeasureMethod = AutomationServiceGrpc.getMeasureMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getMeasureMethod = AutomationServiceGrpc.getMeasureMethod) == null) {
          AutomationServiceGrpc.getMeasureMethod = getMeasureMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.MeasureRequest, dev.simmux.v1.MeasureResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Measure"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.MeasureRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.MeasureResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Measure"))
              .build();
        }
      }
    }
    return getMeasureMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.TapRequest,
      dev.simmux.v1.TapResponse> getTapMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Tap",
      requestType = dev.simmux.v1.TapRequest.class,
      responseType = dev.simmux.v1.TapResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.TapRequest,
      dev.simmux.v1.TapResponse> getTapMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.TapRequest, dev.simmux.v1.TapResponse> getTapMethod;
    if ((getTapMethod = AutomationServiceGrpc.getTapMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getTapMethod = AutomationServiceGrpc.getTapMethod) == null) {
          AutomationServiceGrpc.getTapMethod = getTapMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.TapRequest, dev.simmux.v1.TapResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Tap"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TapRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TapResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Tap"))
              .build();
        }
      }
    }
    return getTapMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.TypeRequest,
      dev.simmux.v1.TypeResponse> getTypeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Type",
      requestType = dev.simmux.v1.TypeRequest.class,
      responseType = dev.simmux.v1.TypeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.TypeRequest,
      dev.simmux.v1.TypeResponse> getTypeMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.TypeRequest, dev.simmux.v1.TypeResponse> getTypeMethod;
    if ((getTypeMethod = AutomationServiceGrpc.getTypeMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getTypeMethod = AutomationServiceGrpc.getTypeMethod) == null) {
          AutomationServiceGrpc.getTypeMethod = getTypeMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.TypeRequest, dev.simmux.v1.TypeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Type"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TypeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TypeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Type"))
              .build();
        }
      }
    }
    return getTypeMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SwipeRequest,
      dev.simmux.v1.SwipeResponse> getSwipeMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Swipe",
      requestType = dev.simmux.v1.SwipeRequest.class,
      responseType = dev.simmux.v1.SwipeResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SwipeRequest,
      dev.simmux.v1.SwipeResponse> getSwipeMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SwipeRequest, dev.simmux.v1.SwipeResponse> getSwipeMethod;
    if ((getSwipeMethod = AutomationServiceGrpc.getSwipeMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getSwipeMethod = AutomationServiceGrpc.getSwipeMethod) == null) {
          AutomationServiceGrpc.getSwipeMethod = getSwipeMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SwipeRequest, dev.simmux.v1.SwipeResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Swipe"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SwipeRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SwipeResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Swipe"))
              .build();
        }
      }
    }
    return getSwipeMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ScrollRequest,
      dev.simmux.v1.ScrollResponse> getScrollMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Scroll",
      requestType = dev.simmux.v1.ScrollRequest.class,
      responseType = dev.simmux.v1.ScrollResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ScrollRequest,
      dev.simmux.v1.ScrollResponse> getScrollMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ScrollRequest, dev.simmux.v1.ScrollResponse> getScrollMethod;
    if ((getScrollMethod = AutomationServiceGrpc.getScrollMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getScrollMethod = AutomationServiceGrpc.getScrollMethod) == null) {
          AutomationServiceGrpc.getScrollMethod = getScrollMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ScrollRequest, dev.simmux.v1.ScrollResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Scroll"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ScrollRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ScrollResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Scroll"))
              .build();
        }
      }
    }
    return getScrollMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.KeyRequest,
      dev.simmux.v1.KeyResponse> getKeyMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Key",
      requestType = dev.simmux.v1.KeyRequest.class,
      responseType = dev.simmux.v1.KeyResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.KeyRequest,
      dev.simmux.v1.KeyResponse> getKeyMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.KeyRequest, dev.simmux.v1.KeyResponse> getKeyMethod;
    if ((getKeyMethod = AutomationServiceGrpc.getKeyMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getKeyMethod = AutomationServiceGrpc.getKeyMethod) == null) {
          AutomationServiceGrpc.getKeyMethod = getKeyMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.KeyRequest, dev.simmux.v1.KeyResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Key"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.KeyRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.KeyResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Key"))
              .build();
        }
      }
    }
    return getKeyMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.BackRequest,
      dev.simmux.v1.BackResponse> getBackMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Back",
      requestType = dev.simmux.v1.BackRequest.class,
      responseType = dev.simmux.v1.BackResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.BackRequest,
      dev.simmux.v1.BackResponse> getBackMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.BackRequest, dev.simmux.v1.BackResponse> getBackMethod;
    if ((getBackMethod = AutomationServiceGrpc.getBackMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getBackMethod = AutomationServiceGrpc.getBackMethod) == null) {
          AutomationServiceGrpc.getBackMethod = getBackMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.BackRequest, dev.simmux.v1.BackResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Back"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.BackRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.BackResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Back"))
              .build();
        }
      }
    }
    return getBackMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WaitRequest,
      dev.simmux.v1.WaitResponse> getWaitMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Wait",
      requestType = dev.simmux.v1.WaitRequest.class,
      responseType = dev.simmux.v1.WaitResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WaitRequest,
      dev.simmux.v1.WaitResponse> getWaitMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WaitRequest, dev.simmux.v1.WaitResponse> getWaitMethod;
    if ((getWaitMethod = AutomationServiceGrpc.getWaitMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getWaitMethod = AutomationServiceGrpc.getWaitMethod) == null) {
          AutomationServiceGrpc.getWaitMethod = getWaitMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WaitRequest, dev.simmux.v1.WaitResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Wait"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WaitRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WaitResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Wait"))
              .build();
        }
      }
    }
    return getWaitMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.LogsRequest,
      dev.simmux.v1.LogsResponse> getLogsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Logs",
      requestType = dev.simmux.v1.LogsRequest.class,
      responseType = dev.simmux.v1.LogsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.LogsRequest,
      dev.simmux.v1.LogsResponse> getLogsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.LogsRequest, dev.simmux.v1.LogsResponse> getLogsMethod;
    if ((getLogsMethod = AutomationServiceGrpc.getLogsMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getLogsMethod = AutomationServiceGrpc.getLogsMethod) == null) {
          AutomationServiceGrpc.getLogsMethod = getLogsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.LogsRequest, dev.simmux.v1.LogsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Logs"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.LogsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.LogsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Logs"))
              .build();
        }
      }
    }
    return getLogsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SettingsRequest,
      dev.simmux.v1.SettingsResponse> getSettingsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Settings",
      requestType = dev.simmux.v1.SettingsRequest.class,
      responseType = dev.simmux.v1.SettingsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SettingsRequest,
      dev.simmux.v1.SettingsResponse> getSettingsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SettingsRequest, dev.simmux.v1.SettingsResponse> getSettingsMethod;
    if ((getSettingsMethod = AutomationServiceGrpc.getSettingsMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getSettingsMethod = AutomationServiceGrpc.getSettingsMethod) == null) {
          AutomationServiceGrpc.getSettingsMethod = getSettingsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SettingsRequest, dev.simmux.v1.SettingsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Settings"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SettingsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SettingsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Settings"))
              .build();
        }
      }
    }
    return getSettingsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.PermissionRequest,
      dev.simmux.v1.PermissionResponse> getPermissionMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Permission",
      requestType = dev.simmux.v1.PermissionRequest.class,
      responseType = dev.simmux.v1.PermissionResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.PermissionRequest,
      dev.simmux.v1.PermissionResponse> getPermissionMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.PermissionRequest, dev.simmux.v1.PermissionResponse> getPermissionMethod;
    if ((getPermissionMethod = AutomationServiceGrpc.getPermissionMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getPermissionMethod = AutomationServiceGrpc.getPermissionMethod) == null) {
          AutomationServiceGrpc.getPermissionMethod = getPermissionMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.PermissionRequest, dev.simmux.v1.PermissionResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Permission"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.PermissionRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.PermissionResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Permission"))
              .build();
        }
      }
    }
    return getPermissionMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.RunRequest,
      dev.simmux.v1.RunResponse> getRunMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Run",
      requestType = dev.simmux.v1.RunRequest.class,
      responseType = dev.simmux.v1.RunResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.RunRequest,
      dev.simmux.v1.RunResponse> getRunMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.RunRequest, dev.simmux.v1.RunResponse> getRunMethod;
    if ((getRunMethod = AutomationServiceGrpc.getRunMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getRunMethod = AutomationServiceGrpc.getRunMethod) == null) {
          AutomationServiceGrpc.getRunMethod = getRunMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.RunRequest, dev.simmux.v1.RunResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Run"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RunRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RunResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Run"))
              .build();
        }
      }
    }
    return getRunMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.FlowRequest,
      dev.simmux.v1.FlowResponse> getFlowMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Flow",
      requestType = dev.simmux.v1.FlowRequest.class,
      responseType = dev.simmux.v1.FlowResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.FlowRequest,
      dev.simmux.v1.FlowResponse> getFlowMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.FlowRequest, dev.simmux.v1.FlowResponse> getFlowMethod;
    if ((getFlowMethod = AutomationServiceGrpc.getFlowMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getFlowMethod = AutomationServiceGrpc.getFlowMethod) == null) {
          AutomationServiceGrpc.getFlowMethod = getFlowMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.FlowRequest, dev.simmux.v1.FlowResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Flow"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.FlowRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.FlowResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Flow"))
              .build();
        }
      }
    }
    return getFlowMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WaypointRequest,
      dev.simmux.v1.WaypointResponse> getWaypointMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Waypoint",
      requestType = dev.simmux.v1.WaypointRequest.class,
      responseType = dev.simmux.v1.WaypointResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WaypointRequest,
      dev.simmux.v1.WaypointResponse> getWaypointMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WaypointRequest, dev.simmux.v1.WaypointResponse> getWaypointMethod;
    if ((getWaypointMethod = AutomationServiceGrpc.getWaypointMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getWaypointMethod = AutomationServiceGrpc.getWaypointMethod) == null) {
          AutomationServiceGrpc.getWaypointMethod = getWaypointMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WaypointRequest, dev.simmux.v1.WaypointResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Waypoint"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WaypointRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WaypointResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("Waypoint"))
              .build();
        }
      }
    }
    return getWaypointMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.DeviceOpenRequest,
      dev.simmux.v1.DeviceOpenResponse> getDeviceOpenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DeviceOpen",
      requestType = dev.simmux.v1.DeviceOpenRequest.class,
      responseType = dev.simmux.v1.DeviceOpenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.DeviceOpenRequest,
      dev.simmux.v1.DeviceOpenResponse> getDeviceOpenMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.DeviceOpenRequest, dev.simmux.v1.DeviceOpenResponse> getDeviceOpenMethod;
    if ((getDeviceOpenMethod = AutomationServiceGrpc.getDeviceOpenMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getDeviceOpenMethod = AutomationServiceGrpc.getDeviceOpenMethod) == null) {
          AutomationServiceGrpc.getDeviceOpenMethod = getDeviceOpenMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.DeviceOpenRequest, dev.simmux.v1.DeviceOpenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DeviceOpen"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeviceOpenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeviceOpenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("DeviceOpen"))
              .build();
        }
      }
    }
    return getDeviceOpenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.DeviceCloseRequest,
      dev.simmux.v1.DeviceCloseResponse> getDeviceCloseMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DeviceClose",
      requestType = dev.simmux.v1.DeviceCloseRequest.class,
      responseType = dev.simmux.v1.DeviceCloseResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.DeviceCloseRequest,
      dev.simmux.v1.DeviceCloseResponse> getDeviceCloseMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.DeviceCloseRequest, dev.simmux.v1.DeviceCloseResponse> getDeviceCloseMethod;
    if ((getDeviceCloseMethod = AutomationServiceGrpc.getDeviceCloseMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getDeviceCloseMethod = AutomationServiceGrpc.getDeviceCloseMethod) == null) {
          AutomationServiceGrpc.getDeviceCloseMethod = getDeviceCloseMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.DeviceCloseRequest, dev.simmux.v1.DeviceCloseResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DeviceClose"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeviceCloseRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeviceCloseResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("DeviceClose"))
              .build();
        }
      }
    }
    return getDeviceCloseMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.TakeOverRequest,
      dev.simmux.v1.TakeOverResponse> getTakeOverMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "TakeOver",
      requestType = dev.simmux.v1.TakeOverRequest.class,
      responseType = dev.simmux.v1.TakeOverResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.TakeOverRequest,
      dev.simmux.v1.TakeOverResponse> getTakeOverMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.TakeOverRequest, dev.simmux.v1.TakeOverResponse> getTakeOverMethod;
    if ((getTakeOverMethod = AutomationServiceGrpc.getTakeOverMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getTakeOverMethod = AutomationServiceGrpc.getTakeOverMethod) == null) {
          AutomationServiceGrpc.getTakeOverMethod = getTakeOverMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.TakeOverRequest, dev.simmux.v1.TakeOverResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "TakeOver"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TakeOverRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TakeOverResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("TakeOver"))
              .build();
        }
      }
    }
    return getTakeOverMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.HandBackRequest,
      dev.simmux.v1.HandBackResponse> getHandBackMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "HandBack",
      requestType = dev.simmux.v1.HandBackRequest.class,
      responseType = dev.simmux.v1.HandBackResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.HandBackRequest,
      dev.simmux.v1.HandBackResponse> getHandBackMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.HandBackRequest, dev.simmux.v1.HandBackResponse> getHandBackMethod;
    if ((getHandBackMethod = AutomationServiceGrpc.getHandBackMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getHandBackMethod = AutomationServiceGrpc.getHandBackMethod) == null) {
          AutomationServiceGrpc.getHandBackMethod = getHandBackMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.HandBackRequest, dev.simmux.v1.HandBackResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "HandBack"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.HandBackRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.HandBackResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("HandBack"))
              .build();
        }
      }
    }
    return getHandBackMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetAgentDeviceAccessRequest,
      dev.simmux.v1.GetAgentDeviceAccessResponse> getGetAgentDeviceAccessMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetAgentDeviceAccess",
      requestType = dev.simmux.v1.GetAgentDeviceAccessRequest.class,
      responseType = dev.simmux.v1.GetAgentDeviceAccessResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetAgentDeviceAccessRequest,
      dev.simmux.v1.GetAgentDeviceAccessResponse> getGetAgentDeviceAccessMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetAgentDeviceAccessRequest, dev.simmux.v1.GetAgentDeviceAccessResponse> getGetAgentDeviceAccessMethod;
    if ((getGetAgentDeviceAccessMethod = AutomationServiceGrpc.getGetAgentDeviceAccessMethod) == null) {
      synchronized (AutomationServiceGrpc.class) {
        if ((getGetAgentDeviceAccessMethod = AutomationServiceGrpc.getGetAgentDeviceAccessMethod) == null) {
          AutomationServiceGrpc.getGetAgentDeviceAccessMethod = getGetAgentDeviceAccessMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetAgentDeviceAccessRequest, dev.simmux.v1.GetAgentDeviceAccessResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetAgentDeviceAccess"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetAgentDeviceAccessRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetAgentDeviceAccessResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AutomationServiceMethodDescriptorSupplier("GetAgentDeviceAccess"))
              .build();
        }
      }
    }
    return getGetAgentDeviceAccessMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static AutomationServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AutomationServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AutomationServiceStub>() {
        @java.lang.Override
        public AutomationServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AutomationServiceStub(channel, callOptions);
        }
      };
    return AutomationServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static AutomationServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AutomationServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AutomationServiceBlockingV2Stub>() {
        @java.lang.Override
        public AutomationServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AutomationServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return AutomationServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static AutomationServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AutomationServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AutomationServiceBlockingStub>() {
        @java.lang.Override
        public AutomationServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AutomationServiceBlockingStub(channel, callOptions);
        }
      };
    return AutomationServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static AutomationServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AutomationServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AutomationServiceFutureStub>() {
        @java.lang.Override
        public AutomationServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AutomationServiceFutureStub(channel, callOptions);
        }
      };
    return AutomationServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Checks the daemon, host, tools, device, stream, input, tree and app, and changes nothing. A failed check does not
     * fail the call: it carries an error with its repair.
     * </pre>
     */
    default void doctor(dev.simmux.v1.DoctorRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DoctorResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDoctorMethod(), responseObserver);
    }

    /**
     * <pre>
     * All devices on all hosts, marking the selected one and the holder of each claim.
     * </pre>
     */
    default void devices(dev.simmux.v1.DevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DevicesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDevicesMethod(), responseObserver);
    }

    /**
     * <pre>
     * Launches, stops, resets, inspects or removes an app. Fails with APP_NOT_INSTALLED, APP_CRASHED or ACTION_FAILED.
     * </pre>
     */
    default void app(dev.simmux.v1.AppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Opens a deep link and reports which app came to the foreground. Fails with NOT_SATISFIED if that is not
     * `expect_app`.
     * </pre>
     */
    default void open(dev.simmux.v1.OpenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.OpenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getOpenMethod(), responseObserver);
    }

    /**
     * <pre>
     * The visible elements that accept input or carry text, and layout warnings. An element keeps its uid from one
     * snapshot to the next, for all callers.
     * </pre>
     */
    default void snapshot(dev.simmux.v1.SnapshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SnapshotResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSnapshotMethod(), responseObserver);
    }

    /**
     * <pre>
     * An upright image of the screen, sized for a model. ScreenService.Screenshot returns the unmodified frame.
     * </pre>
     */
    default void screenshot(dev.simmux.v1.AutomationServiceScreenshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AutomationServiceScreenshotResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getScreenshotMethod(), responseObserver);
    }

    /**
     * <pre>
     * An element's rectangle, containers, neighbours, overlaps, truncation and hit area.
     * </pre>
     */
    default void measure(dev.simmux.v1.MeasureRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.MeasureResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getMeasureMethod(), responseObserver);
    }

    /**
     * <pre>
     * Taps an element or a point. Sends nothing, and fails, with TARGET_NOT_FOUND, TARGET_AMBIGUOUS, TARGET_STALE,
     * TARGET_DISABLED or TARGET_COVERED.
     * </pre>
     */
    default void tap(dev.simmux.v1.TapRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TapResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getTapMethod(), responseObserver);
    }

    /**
     * <pre>
     * Types at the focus and reads the field back. Fails with NOT_SATISFIED if the field does not then contain the text,
     * or with TEXT_UNSUPPORTED.
     * </pre>
     */
    default void type(dev.simmux.v1.TypeRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TypeResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getTypeMethod(), responseObserver);
    }

    /**
     * <pre>
     * Drags one finger.
     * </pre>
     */
    default void swipe(dev.simmux.v1.SwipeRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SwipeResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSwipeMethod(), responseObserver);
    }

    /**
     * <pre>
     * Scrolls the largest list. With `until`, fails with TARGET_NOT_FOUND if the list ends without it.
     * </pre>
     */
    default void scroll(dev.simmux.v1.ScrollRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ScrollResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getScrollMethod(), responseObserver);
    }

    /**
     * <pre>
     * Presses a key, or puts the keyboard away. Fails with NOT_SATISFIED if the keyboard stays.
     * </pre>
     */
    default void key(dev.simmux.v1.KeyRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.KeyResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getKeyMethod(), responseObserver);
    }

    /**
     * <pre>
     * Goes back. Fails with NOT_SATISFIED if the screen does not change.
     * </pre>
     */
    default void back(dev.simmux.v1.BackRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.BackResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getBackMethod(), responseObserver);
    }

    /**
     * <pre>
     * Waits until a target is uncovered, or is gone. Other verbs may run meanwhile. Fails with TIMED_OUT, or with
     * DEVICE_CLAIMED when a user takes the device over from the caller.
     * </pre>
     */
    default void wait(dev.simmux.v1.WaitRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WaitResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWaitMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts, stops or reads the collection of the app's log.
     * </pre>
     */
    default void logs(dev.simmux.v1.LogsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.LogsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getLogsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Sets a setting and reads it back, or reads settings.
     * </pre>
     */
    default void settings(dev.simmux.v1.SettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SettingsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSettingsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Allows, denies or resets a permission of the project's app.
     * </pre>
     */
    default void permission(dev.simmux.v1.PermissionRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.PermissionResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPermissionMethod(), responseObserver);
    }

    /**
     * <pre>
     * Checks all steps, then runs them with no other verb in between, streaming progress; the last message has the text.
     * When a step fails, the last message's text has the steps so far, that step's log lines and the screen. The call
     * then fails with the step's own reason, and its number as the metadata `step`. A dry run needs no device.
     * </pre>
     */
    default void run(dev.simmux.v1.RunRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RunResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRunMethod(), responseObserver);
    }

    /**
     * <pre>
     * Checks a named batch and returns the file to store, or runs one as Run does. Saving needs no device.
     * </pre>
     */
    default void flow(dev.simmux.v1.FlowRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.FlowResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getFlowMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a file that contains the steps since the app was launched, or replays one. A replay that ends on another
     * screen fails with NOT_SATISFIED.
     * </pre>
     */
    default void waypoint(dev.simmux.v1.WaypointRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WaypointResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWaypointMethod(), responseObserver);
    }

    /**
     * <pre>
     * Boots the device if need be, streaming progress, and claims it for the caller. The last message has the device.
     * Fails as BootDevice does, or with DEVICE_CLAIMED.
     * </pre>
     */
    default void deviceOpen(dev.simmux.v1.DeviceOpenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceOpenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDeviceOpenMethod(), responseObserver);
    }

    /**
     * <pre>
     * Releases the caller's claim, and stops a rented or billed device that the caller's DeviceOpen started.
     * </pre>
     */
    default void deviceClose(dev.simmux.v1.DeviceCloseRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceCloseResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDeviceCloseMethod(), responseObserver);
    }

    /**
     * <pre>
     * A user takes the device over from the claim's holder. That agent's running verb, and its next ones, fail with
     * DEVICE_CLAIMED until HandBack, or until the user has been idle for five minutes.
     * </pre>
     */
    default void takeOver(dev.simmux.v1.TakeOverRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TakeOverResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getTakeOverMethod(), responseObserver);
    }

    /**
     * <pre>
     * Releases the device's claim, regardless of its holder.
     * </pre>
     */
    default void handBack(dev.simmux.v1.HandBackRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.HandBackResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getHandBackMethod(), responseObserver);
    }

    /**
     * <pre>
     * How agent-device's own CLI reaches the device while the caller's claim lasts. Fails with PERMISSION_DENIED unless
     * the caller is the daemon's own user and holds the claim, or with UNSUPPORTED where the host has no agent-device.
     * </pre>
     */
    default void getAgentDeviceAccess(dev.simmux.v1.GetAgentDeviceAccessRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetAgentDeviceAccessResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetAgentDeviceAccessMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service AutomationService.
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public static abstract class AutomationServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return AutomationServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service AutomationService.
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public static final class AutomationServiceStub
      extends io.grpc.stub.AbstractAsyncStub<AutomationServiceStub> {
    private AutomationServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AutomationServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AutomationServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Checks the daemon, host, tools, device, stream, input, tree and app, and changes nothing. A failed check does not
     * fail the call: it carries an error with its repair.
     * </pre>
     */
    public void doctor(dev.simmux.v1.DoctorRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DoctorResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDoctorMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * All devices on all hosts, marking the selected one and the holder of each claim.
     * </pre>
     */
    public void devices(dev.simmux.v1.DevicesRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DevicesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDevicesMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Launches, stops, resets, inspects or removes an app. Fails with APP_NOT_INSTALLED, APP_CRASHED or ACTION_FAILED.
     * </pre>
     */
    public void app(dev.simmux.v1.AppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Opens a deep link and reports which app came to the foreground. Fails with NOT_SATISFIED if that is not
     * `expect_app`.
     * </pre>
     */
    public void open(dev.simmux.v1.OpenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.OpenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getOpenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The visible elements that accept input or carry text, and layout warnings. An element keeps its uid from one
     * snapshot to the next, for all callers.
     * </pre>
     */
    public void snapshot(dev.simmux.v1.SnapshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SnapshotResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSnapshotMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * An upright image of the screen, sized for a model. ScreenService.Screenshot returns the unmodified frame.
     * </pre>
     */
    public void screenshot(dev.simmux.v1.AutomationServiceScreenshotRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.AutomationServiceScreenshotResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getScreenshotMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * An element's rectangle, containers, neighbours, overlaps, truncation and hit area.
     * </pre>
     */
    public void measure(dev.simmux.v1.MeasureRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.MeasureResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getMeasureMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Taps an element or a point. Sends nothing, and fails, with TARGET_NOT_FOUND, TARGET_AMBIGUOUS, TARGET_STALE,
     * TARGET_DISABLED or TARGET_COVERED.
     * </pre>
     */
    public void tap(dev.simmux.v1.TapRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TapResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getTapMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Types at the focus and reads the field back. Fails with NOT_SATISFIED if the field does not then contain the text,
     * or with TEXT_UNSUPPORTED.
     * </pre>
     */
    public void type(dev.simmux.v1.TypeRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TypeResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getTypeMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Drags one finger.
     * </pre>
     */
    public void swipe(dev.simmux.v1.SwipeRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SwipeResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSwipeMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Scrolls the largest list. With `until`, fails with TARGET_NOT_FOUND if the list ends without it.
     * </pre>
     */
    public void scroll(dev.simmux.v1.ScrollRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ScrollResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getScrollMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Presses a key, or puts the keyboard away. Fails with NOT_SATISFIED if the keyboard stays.
     * </pre>
     */
    public void key(dev.simmux.v1.KeyRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.KeyResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getKeyMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Goes back. Fails with NOT_SATISFIED if the screen does not change.
     * </pre>
     */
    public void back(dev.simmux.v1.BackRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.BackResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getBackMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Waits until a target is uncovered, or is gone. Other verbs may run meanwhile. Fails with TIMED_OUT, or with
     * DEVICE_CLAIMED when a user takes the device over from the caller.
     * </pre>
     */
    public void wait(dev.simmux.v1.WaitRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WaitResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getWaitMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts, stops or reads the collection of the app's log.
     * </pre>
     */
    public void logs(dev.simmux.v1.LogsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.LogsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getLogsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Sets a setting and reads it back, or reads settings.
     * </pre>
     */
    public void settings(dev.simmux.v1.SettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SettingsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSettingsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Allows, denies or resets a permission of the project's app.
     * </pre>
     */
    public void permission(dev.simmux.v1.PermissionRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.PermissionResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPermissionMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Checks all steps, then runs them with no other verb in between, streaming progress; the last message has the text.
     * When a step fails, the last message's text has the steps so far, that step's log lines and the screen. The call
     * then fails with the step's own reason, and its number as the metadata `step`. A dry run needs no device.
     * </pre>
     */
    public void run(dev.simmux.v1.RunRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RunResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getRunMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Checks a named batch and returns the file to store, or runs one as Run does. Saving needs no device.
     * </pre>
     */
    public void flow(dev.simmux.v1.FlowRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.FlowResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getFlowMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a file that contains the steps since the app was launched, or replays one. A replay that ends on another
     * screen fails with NOT_SATISFIED.
     * </pre>
     */
    public void waypoint(dev.simmux.v1.WaypointRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WaypointResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWaypointMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Boots the device if need be, streaming progress, and claims it for the caller. The last message has the device.
     * Fails as BootDevice does, or with DEVICE_CLAIMED.
     * </pre>
     */
    public void deviceOpen(dev.simmux.v1.DeviceOpenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceOpenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getDeviceOpenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Releases the caller's claim, and stops a rented or billed device that the caller's DeviceOpen started.
     * </pre>
     */
    public void deviceClose(dev.simmux.v1.DeviceCloseRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceCloseResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDeviceCloseMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * A user takes the device over from the claim's holder. That agent's running verb, and its next ones, fail with
     * DEVICE_CLAIMED until HandBack, or until the user has been idle for five minutes.
     * </pre>
     */
    public void takeOver(dev.simmux.v1.TakeOverRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TakeOverResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getTakeOverMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Releases the device's claim, regardless of its holder.
     * </pre>
     */
    public void handBack(dev.simmux.v1.HandBackRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.HandBackResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getHandBackMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * How agent-device's own CLI reaches the device while the caller's claim lasts. Fails with PERMISSION_DENIED unless
     * the caller is the daemon's own user and holds the claim, or with UNSUPPORTED where the host has no agent-device.
     * </pre>
     */
    public void getAgentDeviceAccess(dev.simmux.v1.GetAgentDeviceAccessRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetAgentDeviceAccessResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetAgentDeviceAccessMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service AutomationService.
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public static final class AutomationServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<AutomationServiceBlockingV2Stub> {
    private AutomationServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AutomationServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AutomationServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Checks the daemon, host, tools, device, stream, input, tree and app, and changes nothing. A failed check does not
     * fail the call: it carries an error with its repair.
     * </pre>
     */
    public dev.simmux.v1.DoctorResponse doctor(dev.simmux.v1.DoctorRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDoctorMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * All devices on all hosts, marking the selected one and the holder of each claim.
     * </pre>
     */
    public dev.simmux.v1.DevicesResponse devices(dev.simmux.v1.DevicesRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Launches, stops, resets, inspects or removes an app. Fails with APP_NOT_INSTALLED, APP_CRASHED or ACTION_FAILED.
     * </pre>
     */
    public dev.simmux.v1.AppResponse app(dev.simmux.v1.AppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Opens a deep link and reports which app came to the foreground. Fails with NOT_SATISFIED if that is not
     * `expect_app`.
     * </pre>
     */
    public dev.simmux.v1.OpenResponse open(dev.simmux.v1.OpenRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getOpenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The visible elements that accept input or carry text, and layout warnings. An element keeps its uid from one
     * snapshot to the next, for all callers.
     * </pre>
     */
    public dev.simmux.v1.SnapshotResponse snapshot(dev.simmux.v1.SnapshotRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSnapshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * An upright image of the screen, sized for a model. ScreenService.Screenshot returns the unmodified frame.
     * </pre>
     */
    public dev.simmux.v1.AutomationServiceScreenshotResponse screenshot(dev.simmux.v1.AutomationServiceScreenshotRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getScreenshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * An element's rectangle, containers, neighbours, overlaps, truncation and hit area.
     * </pre>
     */
    public dev.simmux.v1.MeasureResponse measure(dev.simmux.v1.MeasureRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getMeasureMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Taps an element or a point. Sends nothing, and fails, with TARGET_NOT_FOUND, TARGET_AMBIGUOUS, TARGET_STALE,
     * TARGET_DISABLED or TARGET_COVERED.
     * </pre>
     */
    public dev.simmux.v1.TapResponse tap(dev.simmux.v1.TapRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getTapMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Types at the focus and reads the field back. Fails with NOT_SATISFIED if the field does not then contain the text,
     * or with TEXT_UNSUPPORTED.
     * </pre>
     */
    public dev.simmux.v1.TypeResponse type(dev.simmux.v1.TypeRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getTypeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Drags one finger.
     * </pre>
     */
    public dev.simmux.v1.SwipeResponse swipe(dev.simmux.v1.SwipeRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSwipeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Scrolls the largest list. With `until`, fails with TARGET_NOT_FOUND if the list ends without it.
     * </pre>
     */
    public dev.simmux.v1.ScrollResponse scroll(dev.simmux.v1.ScrollRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getScrollMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Presses a key, or puts the keyboard away. Fails with NOT_SATISFIED if the keyboard stays.
     * </pre>
     */
    public dev.simmux.v1.KeyResponse key(dev.simmux.v1.KeyRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getKeyMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Goes back. Fails with NOT_SATISFIED if the screen does not change.
     * </pre>
     */
    public dev.simmux.v1.BackResponse back(dev.simmux.v1.BackRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getBackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Waits until a target is uncovered, or is gone. Other verbs may run meanwhile. Fails with TIMED_OUT, or with
     * DEVICE_CLAIMED when a user takes the device over from the caller.
     * </pre>
     */
    public dev.simmux.v1.WaitResponse wait(dev.simmux.v1.WaitRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getWaitMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts, stops or reads the collection of the app's log.
     * </pre>
     */
    public dev.simmux.v1.LogsResponse logs(dev.simmux.v1.LogsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getLogsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets a setting and reads it back, or reads settings.
     * </pre>
     */
    public dev.simmux.v1.SettingsResponse settings(dev.simmux.v1.SettingsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Allows, denies or resets a permission of the project's app.
     * </pre>
     */
    public dev.simmux.v1.PermissionResponse permission(dev.simmux.v1.PermissionRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPermissionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks all steps, then runs them with no other verb in between, streaming progress; the last message has the text.
     * When a step fails, the last message's text has the steps so far, that step's log lines and the screen. The call
     * then fails with the step's own reason, and its number as the metadata `step`. A dry run needs no device.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.RunResponse>
        run(dev.simmux.v1.RunRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getRunMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks a named batch and returns the file to store, or runs one as Run does. Saving needs no device.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.FlowResponse>
        flow(dev.simmux.v1.FlowRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getFlowMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a file that contains the steps since the app was launched, or replays one. A replay that ends on another
     * screen fails with NOT_SATISFIED.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WaypointResponse>
        waypoint(dev.simmux.v1.WaypointRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWaypointMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Boots the device if need be, streaming progress, and claims it for the caller. The last message has the device.
     * Fails as BootDevice does, or with DEVICE_CLAIMED.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.DeviceOpenResponse>
        deviceOpen(dev.simmux.v1.DeviceOpenRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getDeviceOpenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Releases the caller's claim, and stops a rented or billed device that the caller's DeviceOpen started.
     * </pre>
     */
    public dev.simmux.v1.DeviceCloseResponse deviceClose(dev.simmux.v1.DeviceCloseRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDeviceCloseMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * A user takes the device over from the claim's holder. That agent's running verb, and its next ones, fail with
     * DEVICE_CLAIMED until HandBack, or until the user has been idle for five minutes.
     * </pre>
     */
    public dev.simmux.v1.TakeOverResponse takeOver(dev.simmux.v1.TakeOverRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getTakeOverMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Releases the device's claim, regardless of its holder.
     * </pre>
     */
    public dev.simmux.v1.HandBackResponse handBack(dev.simmux.v1.HandBackRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getHandBackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * How agent-device's own CLI reaches the device while the caller's claim lasts. Fails with PERMISSION_DENIED unless
     * the caller is the daemon's own user and holds the claim, or with UNSUPPORTED where the host has no agent-device.
     * </pre>
     */
    public dev.simmux.v1.GetAgentDeviceAccessResponse getAgentDeviceAccess(dev.simmux.v1.GetAgentDeviceAccessRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetAgentDeviceAccessMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service AutomationService.
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public static final class AutomationServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<AutomationServiceBlockingStub> {
    private AutomationServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AutomationServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AutomationServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Checks the daemon, host, tools, device, stream, input, tree and app, and changes nothing. A failed check does not
     * fail the call: it carries an error with its repair.
     * </pre>
     */
    public dev.simmux.v1.DoctorResponse doctor(dev.simmux.v1.DoctorRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDoctorMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * All devices on all hosts, marking the selected one and the holder of each claim.
     * </pre>
     */
    public dev.simmux.v1.DevicesResponse devices(dev.simmux.v1.DevicesRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDevicesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Launches, stops, resets, inspects or removes an app. Fails with APP_NOT_INSTALLED, APP_CRASHED or ACTION_FAILED.
     * </pre>
     */
    public dev.simmux.v1.AppResponse app(dev.simmux.v1.AppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Opens a deep link and reports which app came to the foreground. Fails with NOT_SATISFIED if that is not
     * `expect_app`.
     * </pre>
     */
    public dev.simmux.v1.OpenResponse open(dev.simmux.v1.OpenRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getOpenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The visible elements that accept input or carry text, and layout warnings. An element keeps its uid from one
     * snapshot to the next, for all callers.
     * </pre>
     */
    public dev.simmux.v1.SnapshotResponse snapshot(dev.simmux.v1.SnapshotRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSnapshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * An upright image of the screen, sized for a model. ScreenService.Screenshot returns the unmodified frame.
     * </pre>
     */
    public dev.simmux.v1.AutomationServiceScreenshotResponse screenshot(dev.simmux.v1.AutomationServiceScreenshotRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getScreenshotMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * An element's rectangle, containers, neighbours, overlaps, truncation and hit area.
     * </pre>
     */
    public dev.simmux.v1.MeasureResponse measure(dev.simmux.v1.MeasureRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getMeasureMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Taps an element or a point. Sends nothing, and fails, with TARGET_NOT_FOUND, TARGET_AMBIGUOUS, TARGET_STALE,
     * TARGET_DISABLED or TARGET_COVERED.
     * </pre>
     */
    public dev.simmux.v1.TapResponse tap(dev.simmux.v1.TapRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getTapMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Types at the focus and reads the field back. Fails with NOT_SATISFIED if the field does not then contain the text,
     * or with TEXT_UNSUPPORTED.
     * </pre>
     */
    public dev.simmux.v1.TypeResponse type(dev.simmux.v1.TypeRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getTypeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Drags one finger.
     * </pre>
     */
    public dev.simmux.v1.SwipeResponse swipe(dev.simmux.v1.SwipeRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSwipeMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Scrolls the largest list. With `until`, fails with TARGET_NOT_FOUND if the list ends without it.
     * </pre>
     */
    public dev.simmux.v1.ScrollResponse scroll(dev.simmux.v1.ScrollRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getScrollMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Presses a key, or puts the keyboard away. Fails with NOT_SATISFIED if the keyboard stays.
     * </pre>
     */
    public dev.simmux.v1.KeyResponse key(dev.simmux.v1.KeyRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getKeyMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Goes back. Fails with NOT_SATISFIED if the screen does not change.
     * </pre>
     */
    public dev.simmux.v1.BackResponse back(dev.simmux.v1.BackRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getBackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Waits until a target is uncovered, or is gone. Other verbs may run meanwhile. Fails with TIMED_OUT, or with
     * DEVICE_CLAIMED when a user takes the device over from the caller.
     * </pre>
     */
    public dev.simmux.v1.WaitResponse wait(dev.simmux.v1.WaitRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getWaitMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts, stops or reads the collection of the app's log.
     * </pre>
     */
    public dev.simmux.v1.LogsResponse logs(dev.simmux.v1.LogsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getLogsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets a setting and reads it back, or reads settings.
     * </pre>
     */
    public dev.simmux.v1.SettingsResponse settings(dev.simmux.v1.SettingsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Allows, denies or resets a permission of the project's app.
     * </pre>
     */
    public dev.simmux.v1.PermissionResponse permission(dev.simmux.v1.PermissionRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPermissionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks all steps, then runs them with no other verb in between, streaming progress; the last message has the text.
     * When a step fails, the last message's text has the steps so far, that step's log lines and the screen. The call
     * then fails with the step's own reason, and its number as the metadata `step`. A dry run needs no device.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.RunResponse> run(
        dev.simmux.v1.RunRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getRunMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Checks a named batch and returns the file to store, or runs one as Run does. Saving needs no device.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.FlowResponse> flow(
        dev.simmux.v1.FlowRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getFlowMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a file that contains the steps since the app was launched, or replays one. A replay that ends on another
     * screen fails with NOT_SATISFIED.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WaypointResponse> waypoint(
        dev.simmux.v1.WaypointRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWaypointMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Boots the device if need be, streaming progress, and claims it for the caller. The last message has the device.
     * Fails as BootDevice does, or with DEVICE_CLAIMED.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.DeviceOpenResponse> deviceOpen(
        dev.simmux.v1.DeviceOpenRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getDeviceOpenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Releases the caller's claim, and stops a rented or billed device that the caller's DeviceOpen started.
     * </pre>
     */
    public dev.simmux.v1.DeviceCloseResponse deviceClose(dev.simmux.v1.DeviceCloseRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDeviceCloseMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * A user takes the device over from the claim's holder. That agent's running verb, and its next ones, fail with
     * DEVICE_CLAIMED until HandBack, or until the user has been idle for five minutes.
     * </pre>
     */
    public dev.simmux.v1.TakeOverResponse takeOver(dev.simmux.v1.TakeOverRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getTakeOverMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Releases the device's claim, regardless of its holder.
     * </pre>
     */
    public dev.simmux.v1.HandBackResponse handBack(dev.simmux.v1.HandBackRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getHandBackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * How agent-device's own CLI reaches the device while the caller's claim lasts. Fails with PERMISSION_DENIED unless
     * the caller is the daemon's own user and holds the claim, or with UNSUPPORTED where the host has no agent-device.
     * </pre>
     */
    public dev.simmux.v1.GetAgentDeviceAccessResponse getAgentDeviceAccess(dev.simmux.v1.GetAgentDeviceAccessRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetAgentDeviceAccessMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service AutomationService.
   * <pre>
   * The verbs that agents and scripts drive devices with. Each response's `text` is what the CLI and the MCP server
   * print. It is written for users and models, and its wording may change: programs read the other fields. Request fields
   * are named as the verbs' flags are, and `project` may be omitted unless the verb needs the app's id.
   * Positions are points (iOS pt, Android dp) from the top left of the upright screen.
   * A target is a uid from a snapshot (`e12`); `id:`, `label:`, `text:`, `kind:` or `screen:` and a whole value;
   * `xy:X,Y`; or a bare string, which is matched against id, label and value.
   * Verbs that change a device run one at a time on it, wait for its screen to settle, and claim it for an agent: they
   * fail with DEVICE_CLAIMED while another caller has claimed it. A verb that needs the UI tree can fail with
   * TREE_UNAVAILABLE. Each caller receives a crash report once, from its next verb, which fails with APP_CRASHED if it
   * caused the crash. Where more than one device runs, the text of a verb that changes a device starts with `[DEVICE] `.
   * </pre>
   */
  public static final class AutomationServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<AutomationServiceFutureStub> {
    private AutomationServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AutomationServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AutomationServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Checks the daemon, host, tools, device, stream, input, tree and app, and changes nothing. A failed check does not
     * fail the call: it carries an error with its repair.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.DoctorResponse> doctor(
        dev.simmux.v1.DoctorRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDoctorMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * All devices on all hosts, marking the selected one and the holder of each claim.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.DevicesResponse> devices(
        dev.simmux.v1.DevicesRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDevicesMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Launches, stops, resets, inspects or removes an app. Fails with APP_NOT_INSTALLED, APP_CRASHED or ACTION_FAILED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.AppResponse> app(
        dev.simmux.v1.AppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Opens a deep link and reports which app came to the foreground. Fails with NOT_SATISFIED if that is not
     * `expect_app`.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.OpenResponse> open(
        dev.simmux.v1.OpenRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getOpenMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * The visible elements that accept input or carry text, and layout warnings. An element keeps its uid from one
     * snapshot to the next, for all callers.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SnapshotResponse> snapshot(
        dev.simmux.v1.SnapshotRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSnapshotMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * An upright image of the screen, sized for a model. ScreenService.Screenshot returns the unmodified frame.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.AutomationServiceScreenshotResponse> screenshot(
        dev.simmux.v1.AutomationServiceScreenshotRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getScreenshotMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * An element's rectangle, containers, neighbours, overlaps, truncation and hit area.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.MeasureResponse> measure(
        dev.simmux.v1.MeasureRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getMeasureMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Taps an element or a point. Sends nothing, and fails, with TARGET_NOT_FOUND, TARGET_AMBIGUOUS, TARGET_STALE,
     * TARGET_DISABLED or TARGET_COVERED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.TapResponse> tap(
        dev.simmux.v1.TapRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getTapMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Types at the focus and reads the field back. Fails with NOT_SATISFIED if the field does not then contain the text,
     * or with TEXT_UNSUPPORTED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.TypeResponse> type(
        dev.simmux.v1.TypeRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getTypeMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Drags one finger.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SwipeResponse> swipe(
        dev.simmux.v1.SwipeRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSwipeMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Scrolls the largest list. With `until`, fails with TARGET_NOT_FOUND if the list ends without it.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ScrollResponse> scroll(
        dev.simmux.v1.ScrollRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getScrollMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Presses a key, or puts the keyboard away. Fails with NOT_SATISFIED if the keyboard stays.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.KeyResponse> key(
        dev.simmux.v1.KeyRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getKeyMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Goes back. Fails with NOT_SATISFIED if the screen does not change.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.BackResponse> back(
        dev.simmux.v1.BackRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getBackMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Waits until a target is uncovered, or is gone. Other verbs may run meanwhile. Fails with TIMED_OUT, or with
     * DEVICE_CLAIMED when a user takes the device over from the caller.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.WaitResponse> wait(
        dev.simmux.v1.WaitRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getWaitMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Starts, stops or reads the collection of the app's log.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.LogsResponse> logs(
        dev.simmux.v1.LogsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getLogsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Sets a setting and reads it back, or reads settings.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SettingsResponse> settings(
        dev.simmux.v1.SettingsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSettingsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Allows, denies or resets a permission of the project's app.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.PermissionResponse> permission(
        dev.simmux.v1.PermissionRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPermissionMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Releases the caller's claim, and stops a rented or billed device that the caller's DeviceOpen started.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.DeviceCloseResponse> deviceClose(
        dev.simmux.v1.DeviceCloseRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDeviceCloseMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * A user takes the device over from the claim's holder. That agent's running verb, and its next ones, fail with
     * DEVICE_CLAIMED until HandBack, or until the user has been idle for five minutes.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.TakeOverResponse> takeOver(
        dev.simmux.v1.TakeOverRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getTakeOverMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Releases the device's claim, regardless of its holder.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.HandBackResponse> handBack(
        dev.simmux.v1.HandBackRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getHandBackMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * How agent-device's own CLI reaches the device while the caller's claim lasts. Fails with PERMISSION_DENIED unless
     * the caller is the daemon's own user and holds the claim, or with UNSUPPORTED where the host has no agent-device.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetAgentDeviceAccessResponse> getAgentDeviceAccess(
        dev.simmux.v1.GetAgentDeviceAccessRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetAgentDeviceAccessMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_DOCTOR = 0;
  private static final int METHODID_DEVICES = 1;
  private static final int METHODID_APP = 2;
  private static final int METHODID_OPEN = 3;
  private static final int METHODID_SNAPSHOT = 4;
  private static final int METHODID_SCREENSHOT = 5;
  private static final int METHODID_MEASURE = 6;
  private static final int METHODID_TAP = 7;
  private static final int METHODID_TYPE = 8;
  private static final int METHODID_SWIPE = 9;
  private static final int METHODID_SCROLL = 10;
  private static final int METHODID_KEY = 11;
  private static final int METHODID_BACK = 12;
  private static final int METHODID_WAIT = 13;
  private static final int METHODID_LOGS = 14;
  private static final int METHODID_SETTINGS = 15;
  private static final int METHODID_PERMISSION = 16;
  private static final int METHODID_RUN = 17;
  private static final int METHODID_FLOW = 18;
  private static final int METHODID_WAYPOINT = 19;
  private static final int METHODID_DEVICE_OPEN = 20;
  private static final int METHODID_DEVICE_CLOSE = 21;
  private static final int METHODID_TAKE_OVER = 22;
  private static final int METHODID_HAND_BACK = 23;
  private static final int METHODID_GET_AGENT_DEVICE_ACCESS = 24;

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
        case METHODID_DOCTOR:
          serviceImpl.doctor((dev.simmux.v1.DoctorRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.DoctorResponse>) responseObserver);
          break;
        case METHODID_DEVICES:
          serviceImpl.devices((dev.simmux.v1.DevicesRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.DevicesResponse>) responseObserver);
          break;
        case METHODID_APP:
          serviceImpl.app((dev.simmux.v1.AppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.AppResponse>) responseObserver);
          break;
        case METHODID_OPEN:
          serviceImpl.open((dev.simmux.v1.OpenRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.OpenResponse>) responseObserver);
          break;
        case METHODID_SNAPSHOT:
          serviceImpl.snapshot((dev.simmux.v1.SnapshotRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SnapshotResponse>) responseObserver);
          break;
        case METHODID_SCREENSHOT:
          serviceImpl.screenshot((dev.simmux.v1.AutomationServiceScreenshotRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.AutomationServiceScreenshotResponse>) responseObserver);
          break;
        case METHODID_MEASURE:
          serviceImpl.measure((dev.simmux.v1.MeasureRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.MeasureResponse>) responseObserver);
          break;
        case METHODID_TAP:
          serviceImpl.tap((dev.simmux.v1.TapRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.TapResponse>) responseObserver);
          break;
        case METHODID_TYPE:
          serviceImpl.type((dev.simmux.v1.TypeRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.TypeResponse>) responseObserver);
          break;
        case METHODID_SWIPE:
          serviceImpl.swipe((dev.simmux.v1.SwipeRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SwipeResponse>) responseObserver);
          break;
        case METHODID_SCROLL:
          serviceImpl.scroll((dev.simmux.v1.ScrollRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ScrollResponse>) responseObserver);
          break;
        case METHODID_KEY:
          serviceImpl.key((dev.simmux.v1.KeyRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.KeyResponse>) responseObserver);
          break;
        case METHODID_BACK:
          serviceImpl.back((dev.simmux.v1.BackRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.BackResponse>) responseObserver);
          break;
        case METHODID_WAIT:
          serviceImpl.wait((dev.simmux.v1.WaitRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WaitResponse>) responseObserver);
          break;
        case METHODID_LOGS:
          serviceImpl.logs((dev.simmux.v1.LogsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.LogsResponse>) responseObserver);
          break;
        case METHODID_SETTINGS:
          serviceImpl.settings((dev.simmux.v1.SettingsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SettingsResponse>) responseObserver);
          break;
        case METHODID_PERMISSION:
          serviceImpl.permission((dev.simmux.v1.PermissionRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.PermissionResponse>) responseObserver);
          break;
        case METHODID_RUN:
          serviceImpl.run((dev.simmux.v1.RunRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.RunResponse>) responseObserver);
          break;
        case METHODID_FLOW:
          serviceImpl.flow((dev.simmux.v1.FlowRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.FlowResponse>) responseObserver);
          break;
        case METHODID_WAYPOINT:
          serviceImpl.waypoint((dev.simmux.v1.WaypointRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WaypointResponse>) responseObserver);
          break;
        case METHODID_DEVICE_OPEN:
          serviceImpl.deviceOpen((dev.simmux.v1.DeviceOpenRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceOpenResponse>) responseObserver);
          break;
        case METHODID_DEVICE_CLOSE:
          serviceImpl.deviceClose((dev.simmux.v1.DeviceCloseRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.DeviceCloseResponse>) responseObserver);
          break;
        case METHODID_TAKE_OVER:
          serviceImpl.takeOver((dev.simmux.v1.TakeOverRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.TakeOverResponse>) responseObserver);
          break;
        case METHODID_HAND_BACK:
          serviceImpl.handBack((dev.simmux.v1.HandBackRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.HandBackResponse>) responseObserver);
          break;
        case METHODID_GET_AGENT_DEVICE_ACCESS:
          serviceImpl.getAgentDeviceAccess((dev.simmux.v1.GetAgentDeviceAccessRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetAgentDeviceAccessResponse>) responseObserver);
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
          getDoctorMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.DoctorRequest,
              dev.simmux.v1.DoctorResponse>(
                service, METHODID_DOCTOR)))
        .addMethod(
          getDevicesMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.DevicesRequest,
              dev.simmux.v1.DevicesResponse>(
                service, METHODID_DEVICES)))
        .addMethod(
          getAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.AppRequest,
              dev.simmux.v1.AppResponse>(
                service, METHODID_APP)))
        .addMethod(
          getOpenMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.OpenRequest,
              dev.simmux.v1.OpenResponse>(
                service, METHODID_OPEN)))
        .addMethod(
          getSnapshotMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SnapshotRequest,
              dev.simmux.v1.SnapshotResponse>(
                service, METHODID_SNAPSHOT)))
        .addMethod(
          getScreenshotMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.AutomationServiceScreenshotRequest,
              dev.simmux.v1.AutomationServiceScreenshotResponse>(
                service, METHODID_SCREENSHOT)))
        .addMethod(
          getMeasureMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.MeasureRequest,
              dev.simmux.v1.MeasureResponse>(
                service, METHODID_MEASURE)))
        .addMethod(
          getTapMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.TapRequest,
              dev.simmux.v1.TapResponse>(
                service, METHODID_TAP)))
        .addMethod(
          getTypeMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.TypeRequest,
              dev.simmux.v1.TypeResponse>(
                service, METHODID_TYPE)))
        .addMethod(
          getSwipeMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SwipeRequest,
              dev.simmux.v1.SwipeResponse>(
                service, METHODID_SWIPE)))
        .addMethod(
          getScrollMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ScrollRequest,
              dev.simmux.v1.ScrollResponse>(
                service, METHODID_SCROLL)))
        .addMethod(
          getKeyMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.KeyRequest,
              dev.simmux.v1.KeyResponse>(
                service, METHODID_KEY)))
        .addMethod(
          getBackMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.BackRequest,
              dev.simmux.v1.BackResponse>(
                service, METHODID_BACK)))
        .addMethod(
          getWaitMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.WaitRequest,
              dev.simmux.v1.WaitResponse>(
                service, METHODID_WAIT)))
        .addMethod(
          getLogsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.LogsRequest,
              dev.simmux.v1.LogsResponse>(
                service, METHODID_LOGS)))
        .addMethod(
          getSettingsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SettingsRequest,
              dev.simmux.v1.SettingsResponse>(
                service, METHODID_SETTINGS)))
        .addMethod(
          getPermissionMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.PermissionRequest,
              dev.simmux.v1.PermissionResponse>(
                service, METHODID_PERMISSION)))
        .addMethod(
          getRunMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.RunRequest,
              dev.simmux.v1.RunResponse>(
                service, METHODID_RUN)))
        .addMethod(
          getFlowMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.FlowRequest,
              dev.simmux.v1.FlowResponse>(
                service, METHODID_FLOW)))
        .addMethod(
          getWaypointMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WaypointRequest,
              dev.simmux.v1.WaypointResponse>(
                service, METHODID_WAYPOINT)))
        .addMethod(
          getDeviceOpenMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.DeviceOpenRequest,
              dev.simmux.v1.DeviceOpenResponse>(
                service, METHODID_DEVICE_OPEN)))
        .addMethod(
          getDeviceCloseMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.DeviceCloseRequest,
              dev.simmux.v1.DeviceCloseResponse>(
                service, METHODID_DEVICE_CLOSE)))
        .addMethod(
          getTakeOverMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.TakeOverRequest,
              dev.simmux.v1.TakeOverResponse>(
                service, METHODID_TAKE_OVER)))
        .addMethod(
          getHandBackMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.HandBackRequest,
              dev.simmux.v1.HandBackResponse>(
                service, METHODID_HAND_BACK)))
        .addMethod(
          getGetAgentDeviceAccessMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetAgentDeviceAccessRequest,
              dev.simmux.v1.GetAgentDeviceAccessResponse>(
                service, METHODID_GET_AGENT_DEVICE_ACCESS)))
        .build();
  }

  private static abstract class AutomationServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    AutomationServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.AutomationProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("AutomationService");
    }
  }

  private static final class AutomationServiceFileDescriptorSupplier
      extends AutomationServiceBaseDescriptorSupplier {
    AutomationServiceFileDescriptorSupplier() {}
  }

  private static final class AutomationServiceMethodDescriptorSupplier
      extends AutomationServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    AutomationServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (AutomationServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new AutomationServiceFileDescriptorSupplier())
              .addMethod(getDoctorMethod())
              .addMethod(getDevicesMethod())
              .addMethod(getAppMethod())
              .addMethod(getOpenMethod())
              .addMethod(getSnapshotMethod())
              .addMethod(getScreenshotMethod())
              .addMethod(getMeasureMethod())
              .addMethod(getTapMethod())
              .addMethod(getTypeMethod())
              .addMethod(getSwipeMethod())
              .addMethod(getScrollMethod())
              .addMethod(getKeyMethod())
              .addMethod(getBackMethod())
              .addMethod(getWaitMethod())
              .addMethod(getLogsMethod())
              .addMethod(getSettingsMethod())
              .addMethod(getPermissionMethod())
              .addMethod(getRunMethod())
              .addMethod(getFlowMethod())
              .addMethod(getWaypointMethod())
              .addMethod(getDeviceOpenMethod())
              .addMethod(getDeviceCloseMethod())
              .addMethod(getTakeOverMethod())
              .addMethod(getHandBackMethod())
              .addMethod(getGetAgentDeviceAccessMethod())
              .build();
        }
      }
    }
    return result;
  }
}
