package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Typed actions on a running device: settings, apps, logs, and the record of who did what.
 * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
 * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
 * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class ActionServiceGrpc {

  private ActionServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.ActionService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetSettingsRequest,
      dev.simmux.v1.GetSettingsResponse> getGetSettingsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetSettings",
      requestType = dev.simmux.v1.GetSettingsRequest.class,
      responseType = dev.simmux.v1.GetSettingsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetSettingsRequest,
      dev.simmux.v1.GetSettingsResponse> getGetSettingsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetSettingsRequest, dev.simmux.v1.GetSettingsResponse> getGetSettingsMethod;
    if ((getGetSettingsMethod = ActionServiceGrpc.getGetSettingsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getGetSettingsMethod = ActionServiceGrpc.getGetSettingsMethod) == null) {
          ActionServiceGrpc.getGetSettingsMethod = getGetSettingsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetSettingsRequest, dev.simmux.v1.GetSettingsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetSettings"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetSettingsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetSettingsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("GetSettings"))
              .build();
        }
      }
    }
    return getGetSettingsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.UpdateSettingsRequest,
      dev.simmux.v1.UpdateSettingsResponse> getUpdateSettingsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "UpdateSettings",
      requestType = dev.simmux.v1.UpdateSettingsRequest.class,
      responseType = dev.simmux.v1.UpdateSettingsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.UpdateSettingsRequest,
      dev.simmux.v1.UpdateSettingsResponse> getUpdateSettingsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.UpdateSettingsRequest, dev.simmux.v1.UpdateSettingsResponse> getUpdateSettingsMethod;
    if ((getUpdateSettingsMethod = ActionServiceGrpc.getUpdateSettingsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getUpdateSettingsMethod = ActionServiceGrpc.getUpdateSettingsMethod) == null) {
          ActionServiceGrpc.getUpdateSettingsMethod = getUpdateSettingsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.UpdateSettingsRequest, dev.simmux.v1.UpdateSettingsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "UpdateSettings"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.UpdateSettingsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.UpdateSettingsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("UpdateSettings"))
              .build();
        }
      }
    }
    return getUpdateSettingsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SetLocationRequest,
      dev.simmux.v1.SetLocationResponse> getSetLocationMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SetLocation",
      requestType = dev.simmux.v1.SetLocationRequest.class,
      responseType = dev.simmux.v1.SetLocationResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SetLocationRequest,
      dev.simmux.v1.SetLocationResponse> getSetLocationMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SetLocationRequest, dev.simmux.v1.SetLocationResponse> getSetLocationMethod;
    if ((getSetLocationMethod = ActionServiceGrpc.getSetLocationMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getSetLocationMethod = ActionServiceGrpc.getSetLocationMethod) == null) {
          ActionServiceGrpc.getSetLocationMethod = getSetLocationMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SetLocationRequest, dev.simmux.v1.SetLocationResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SetLocation"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetLocationRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetLocationResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("SetLocation"))
              .build();
        }
      }
    }
    return getSetLocationMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SetPermissionRequest,
      dev.simmux.v1.SetPermissionResponse> getSetPermissionMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SetPermission",
      requestType = dev.simmux.v1.SetPermissionRequest.class,
      responseType = dev.simmux.v1.SetPermissionResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SetPermissionRequest,
      dev.simmux.v1.SetPermissionResponse> getSetPermissionMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SetPermissionRequest, dev.simmux.v1.SetPermissionResponse> getSetPermissionMethod;
    if ((getSetPermissionMethod = ActionServiceGrpc.getSetPermissionMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getSetPermissionMethod = ActionServiceGrpc.getSetPermissionMethod) == null) {
          ActionServiceGrpc.getSetPermissionMethod = getSetPermissionMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SetPermissionRequest, dev.simmux.v1.SetPermissionResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SetPermission"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetPermissionRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetPermissionResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("SetPermission"))
              .build();
        }
      }
    }
    return getSetPermissionMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SendPushRequest,
      dev.simmux.v1.SendPushResponse> getSendPushMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SendPush",
      requestType = dev.simmux.v1.SendPushRequest.class,
      responseType = dev.simmux.v1.SendPushResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SendPushRequest,
      dev.simmux.v1.SendPushResponse> getSendPushMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SendPushRequest, dev.simmux.v1.SendPushResponse> getSendPushMethod;
    if ((getSendPushMethod = ActionServiceGrpc.getSendPushMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getSendPushMethod = ActionServiceGrpc.getSendPushMethod) == null) {
          ActionServiceGrpc.getSendPushMethod = getSendPushMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SendPushRequest, dev.simmux.v1.SendPushResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SendPush"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SendPushRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SendPushResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("SendPush"))
              .build();
        }
      }
    }
    return getSendPushMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetClipboardRequest,
      dev.simmux.v1.GetClipboardResponse> getGetClipboardMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetClipboard",
      requestType = dev.simmux.v1.GetClipboardRequest.class,
      responseType = dev.simmux.v1.GetClipboardResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetClipboardRequest,
      dev.simmux.v1.GetClipboardResponse> getGetClipboardMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetClipboardRequest, dev.simmux.v1.GetClipboardResponse> getGetClipboardMethod;
    if ((getGetClipboardMethod = ActionServiceGrpc.getGetClipboardMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getGetClipboardMethod = ActionServiceGrpc.getGetClipboardMethod) == null) {
          ActionServiceGrpc.getGetClipboardMethod = getGetClipboardMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetClipboardRequest, dev.simmux.v1.GetClipboardResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetClipboard"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetClipboardRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetClipboardResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("GetClipboard"))
              .build();
        }
      }
    }
    return getGetClipboardMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.SetClipboardRequest,
      dev.simmux.v1.SetClipboardResponse> getSetClipboardMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "SetClipboard",
      requestType = dev.simmux.v1.SetClipboardRequest.class,
      responseType = dev.simmux.v1.SetClipboardResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.SetClipboardRequest,
      dev.simmux.v1.SetClipboardResponse> getSetClipboardMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.SetClipboardRequest, dev.simmux.v1.SetClipboardResponse> getSetClipboardMethod;
    if ((getSetClipboardMethod = ActionServiceGrpc.getSetClipboardMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getSetClipboardMethod = ActionServiceGrpc.getSetClipboardMethod) == null) {
          ActionServiceGrpc.getSetClipboardMethod = getSetClipboardMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.SetClipboardRequest, dev.simmux.v1.SetClipboardResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "SetClipboard"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetClipboardRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.SetClipboardResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("SetClipboard"))
              .build();
        }
      }
    }
    return getSetClipboardMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.OpenUrlRequest,
      dev.simmux.v1.OpenUrlResponse> getOpenUrlMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "OpenUrl",
      requestType = dev.simmux.v1.OpenUrlRequest.class,
      responseType = dev.simmux.v1.OpenUrlResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.OpenUrlRequest,
      dev.simmux.v1.OpenUrlResponse> getOpenUrlMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.OpenUrlRequest, dev.simmux.v1.OpenUrlResponse> getOpenUrlMethod;
    if ((getOpenUrlMethod = ActionServiceGrpc.getOpenUrlMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getOpenUrlMethod = ActionServiceGrpc.getOpenUrlMethod) == null) {
          ActionServiceGrpc.getOpenUrlMethod = getOpenUrlMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.OpenUrlRequest, dev.simmux.v1.OpenUrlResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "OpenUrl"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.OpenUrlRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.OpenUrlResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("OpenUrl"))
              .build();
        }
      }
    }
    return getOpenUrlMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListAppsRequest,
      dev.simmux.v1.ListAppsResponse> getListAppsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListApps",
      requestType = dev.simmux.v1.ListAppsRequest.class,
      responseType = dev.simmux.v1.ListAppsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListAppsRequest,
      dev.simmux.v1.ListAppsResponse> getListAppsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListAppsRequest, dev.simmux.v1.ListAppsResponse> getListAppsMethod;
    if ((getListAppsMethod = ActionServiceGrpc.getListAppsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getListAppsMethod = ActionServiceGrpc.getListAppsMethod) == null) {
          ActionServiceGrpc.getListAppsMethod = getListAppsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListAppsRequest, dev.simmux.v1.ListAppsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListApps"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListAppsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListAppsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("ListApps"))
              .build();
        }
      }
    }
    return getListAppsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetAppStatusRequest,
      dev.simmux.v1.GetAppStatusResponse> getGetAppStatusMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetAppStatus",
      requestType = dev.simmux.v1.GetAppStatusRequest.class,
      responseType = dev.simmux.v1.GetAppStatusResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetAppStatusRequest,
      dev.simmux.v1.GetAppStatusResponse> getGetAppStatusMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetAppStatusRequest, dev.simmux.v1.GetAppStatusResponse> getGetAppStatusMethod;
    if ((getGetAppStatusMethod = ActionServiceGrpc.getGetAppStatusMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getGetAppStatusMethod = ActionServiceGrpc.getGetAppStatusMethod) == null) {
          ActionServiceGrpc.getGetAppStatusMethod = getGetAppStatusMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetAppStatusRequest, dev.simmux.v1.GetAppStatusResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetAppStatus"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetAppStatusRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetAppStatusResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("GetAppStatus"))
              .build();
        }
      }
    }
    return getGetAppStatusMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.GetForegroundAppRequest,
      dev.simmux.v1.GetForegroundAppResponse> getGetForegroundAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetForegroundApp",
      requestType = dev.simmux.v1.GetForegroundAppRequest.class,
      responseType = dev.simmux.v1.GetForegroundAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.GetForegroundAppRequest,
      dev.simmux.v1.GetForegroundAppResponse> getGetForegroundAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.GetForegroundAppRequest, dev.simmux.v1.GetForegroundAppResponse> getGetForegroundAppMethod;
    if ((getGetForegroundAppMethod = ActionServiceGrpc.getGetForegroundAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getGetForegroundAppMethod = ActionServiceGrpc.getGetForegroundAppMethod) == null) {
          ActionServiceGrpc.getGetForegroundAppMethod = getGetForegroundAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.GetForegroundAppRequest, dev.simmux.v1.GetForegroundAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetForegroundApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetForegroundAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.GetForegroundAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("GetForegroundApp"))
              .build();
        }
      }
    }
    return getGetForegroundAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.LaunchAppRequest,
      dev.simmux.v1.LaunchAppResponse> getLaunchAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "LaunchApp",
      requestType = dev.simmux.v1.LaunchAppRequest.class,
      responseType = dev.simmux.v1.LaunchAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.LaunchAppRequest,
      dev.simmux.v1.LaunchAppResponse> getLaunchAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.LaunchAppRequest, dev.simmux.v1.LaunchAppResponse> getLaunchAppMethod;
    if ((getLaunchAppMethod = ActionServiceGrpc.getLaunchAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getLaunchAppMethod = ActionServiceGrpc.getLaunchAppMethod) == null) {
          ActionServiceGrpc.getLaunchAppMethod = getLaunchAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.LaunchAppRequest, dev.simmux.v1.LaunchAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "LaunchApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.LaunchAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.LaunchAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("LaunchApp"))
              .build();
        }
      }
    }
    return getLaunchAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.TerminateAppRequest,
      dev.simmux.v1.TerminateAppResponse> getTerminateAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "TerminateApp",
      requestType = dev.simmux.v1.TerminateAppRequest.class,
      responseType = dev.simmux.v1.TerminateAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.TerminateAppRequest,
      dev.simmux.v1.TerminateAppResponse> getTerminateAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.TerminateAppRequest, dev.simmux.v1.TerminateAppResponse> getTerminateAppMethod;
    if ((getTerminateAppMethod = ActionServiceGrpc.getTerminateAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getTerminateAppMethod = ActionServiceGrpc.getTerminateAppMethod) == null) {
          ActionServiceGrpc.getTerminateAppMethod = getTerminateAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.TerminateAppRequest, dev.simmux.v1.TerminateAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "TerminateApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TerminateAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.TerminateAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("TerminateApp"))
              .build();
        }
      }
    }
    return getTerminateAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ResetAppRequest,
      dev.simmux.v1.ResetAppResponse> getResetAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResetApp",
      requestType = dev.simmux.v1.ResetAppRequest.class,
      responseType = dev.simmux.v1.ResetAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ResetAppRequest,
      dev.simmux.v1.ResetAppResponse> getResetAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ResetAppRequest, dev.simmux.v1.ResetAppResponse> getResetAppMethod;
    if ((getResetAppMethod = ActionServiceGrpc.getResetAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getResetAppMethod = ActionServiceGrpc.getResetAppMethod) == null) {
          ActionServiceGrpc.getResetAppMethod = getResetAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ResetAppRequest, dev.simmux.v1.ResetAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResetApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ResetAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ResetAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("ResetApp"))
              .build();
        }
      }
    }
    return getResetAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.UninstallAppRequest,
      dev.simmux.v1.UninstallAppResponse> getUninstallAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "UninstallApp",
      requestType = dev.simmux.v1.UninstallAppRequest.class,
      responseType = dev.simmux.v1.UninstallAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.UninstallAppRequest,
      dev.simmux.v1.UninstallAppResponse> getUninstallAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.UninstallAppRequest, dev.simmux.v1.UninstallAppResponse> getUninstallAppMethod;
    if ((getUninstallAppMethod = ActionServiceGrpc.getUninstallAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getUninstallAppMethod = ActionServiceGrpc.getUninstallAppMethod) == null) {
          ActionServiceGrpc.getUninstallAppMethod = getUninstallAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.UninstallAppRequest, dev.simmux.v1.UninstallAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "UninstallApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.UninstallAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.UninstallAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("UninstallApp"))
              .build();
        }
      }
    }
    return getUninstallAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.InstallAppRequest,
      dev.simmux.v1.InstallAppResponse> getInstallAppMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "InstallApp",
      requestType = dev.simmux.v1.InstallAppRequest.class,
      responseType = dev.simmux.v1.InstallAppResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.InstallAppRequest,
      dev.simmux.v1.InstallAppResponse> getInstallAppMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.InstallAppRequest, dev.simmux.v1.InstallAppResponse> getInstallAppMethod;
    if ((getInstallAppMethod = ActionServiceGrpc.getInstallAppMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getInstallAppMethod = ActionServiceGrpc.getInstallAppMethod) == null) {
          ActionServiceGrpc.getInstallAppMethod = getInstallAppMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.InstallAppRequest, dev.simmux.v1.InstallAppResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "InstallApp"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.InstallAppRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.InstallAppResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("InstallApp"))
              .build();
        }
      }
    }
    return getInstallAppMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WatchLogsRequest,
      dev.simmux.v1.WatchLogsResponse> getWatchLogsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "WatchLogs",
      requestType = dev.simmux.v1.WatchLogsRequest.class,
      responseType = dev.simmux.v1.WatchLogsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WatchLogsRequest,
      dev.simmux.v1.WatchLogsResponse> getWatchLogsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WatchLogsRequest, dev.simmux.v1.WatchLogsResponse> getWatchLogsMethod;
    if ((getWatchLogsMethod = ActionServiceGrpc.getWatchLogsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getWatchLogsMethod = ActionServiceGrpc.getWatchLogsMethod) == null) {
          ActionServiceGrpc.getWatchLogsMethod = getWatchLogsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WatchLogsRequest, dev.simmux.v1.WatchLogsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "WatchLogs"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchLogsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchLogsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("WatchLogs"))
              .build();
        }
      }
    }
    return getWatchLogsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListEventsRequest,
      dev.simmux.v1.ListEventsResponse> getListEventsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListEvents",
      requestType = dev.simmux.v1.ListEventsRequest.class,
      responseType = dev.simmux.v1.ListEventsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListEventsRequest,
      dev.simmux.v1.ListEventsResponse> getListEventsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListEventsRequest, dev.simmux.v1.ListEventsResponse> getListEventsMethod;
    if ((getListEventsMethod = ActionServiceGrpc.getListEventsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getListEventsMethod = ActionServiceGrpc.getListEventsMethod) == null) {
          ActionServiceGrpc.getListEventsMethod = getListEventsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListEventsRequest, dev.simmux.v1.ListEventsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListEvents"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListEventsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListEventsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("ListEvents"))
              .build();
        }
      }
    }
    return getListEventsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WatchEventsRequest,
      dev.simmux.v1.WatchEventsResponse> getWatchEventsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "WatchEvents",
      requestType = dev.simmux.v1.WatchEventsRequest.class,
      responseType = dev.simmux.v1.WatchEventsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WatchEventsRequest,
      dev.simmux.v1.WatchEventsResponse> getWatchEventsMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WatchEventsRequest, dev.simmux.v1.WatchEventsResponse> getWatchEventsMethod;
    if ((getWatchEventsMethod = ActionServiceGrpc.getWatchEventsMethod) == null) {
      synchronized (ActionServiceGrpc.class) {
        if ((getWatchEventsMethod = ActionServiceGrpc.getWatchEventsMethod) == null) {
          ActionServiceGrpc.getWatchEventsMethod = getWatchEventsMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WatchEventsRequest, dev.simmux.v1.WatchEventsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "WatchEvents"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchEventsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WatchEventsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ActionServiceMethodDescriptorSupplier("WatchEvents"))
              .build();
        }
      }
    }
    return getWatchEventsMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static ActionServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ActionServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ActionServiceStub>() {
        @java.lang.Override
        public ActionServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ActionServiceStub(channel, callOptions);
        }
      };
    return ActionServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static ActionServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ActionServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ActionServiceBlockingV2Stub>() {
        @java.lang.Override
        public ActionServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ActionServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return ActionServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static ActionServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ActionServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ActionServiceBlockingStub>() {
        @java.lang.Override
        public ActionServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ActionServiceBlockingStub(channel, callOptions);
        }
      };
    return ActionServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static ActionServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ActionServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ActionServiceFutureStub>() {
        @java.lang.Override
        public ActionServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ActionServiceFutureStub(channel, callOptions);
        }
      };
    return ActionServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Reads every setting that the device has.
     * </pre>
     */
    default void getSettings(dev.simmux.v1.GetSettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetSettingsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetSettingsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Changes the settings that are present in the request, and returns all settings as read back. Nothing changes if
     * one is unsupported. Fails with ACTION_FAILED when a setting reads back as something else, or not at all.
     * </pre>
     */
    default void updateSettings(dev.simmux.v1.UpdateSettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.UpdateSettingsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getUpdateSettingsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Sets or clears the simulated location. No device can read it back, and an Android emulator cannot clear it.
     * </pre>
     */
    default void setLocation(dev.simmux.v1.SetLocationRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetLocationResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSetLocationMethod(), responseObserver);
    }

    /**
     * <pre>
     * Allows, denies or resets one permission of one app. The system may end the app. Fails with APP_NOT_INSTALLED, or
     * ACTION_FAILED when an Android app does not declare the permission.
     * </pre>
     */
    default void setPermission(dev.simmux.v1.SetPermissionRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetPermissionResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSetPermissionMethod(), responseObserver);
    }

    /**
     * <pre>
     * Hands a push notification to the system. Whether a banner appears depends on the app's permission.
     * </pre>
     */
    default void sendPush(dev.simmux.v1.SendPushRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SendPushResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSendPushMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reads the device's clipboard. It may contain a password, so the view scope is not sufficient.
     * </pre>
     */
    default void getClipboard(dev.simmux.v1.GetClipboardRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetClipboardResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetClipboardMethod(), responseObserver);
    }

    /**
     * <pre>
     * Replaces the device's clipboard, and checks it by reading it back.
     * </pre>
     */
    default void setClipboard(dev.simmux.v1.SetClipboardRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetClipboardResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getSetClipboardMethod(), responseObserver);
    }

    /**
     * <pre>
     * Opens a web address or a deep link. Fails with ACTION_FAILED when no app handles it, and NOT_SATISFIED when
     * `expect_app` does not come to the foreground.
     * </pre>
     */
    default void openUrl(dev.simmux.v1.OpenUrlRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.OpenUrlResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getOpenUrlMethod(), responseObserver);
    }

    /**
     * <pre>
     * The installed apps, by id.
     * </pre>
     */
    default void listApps(dev.simmux.v1.ListAppsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListAppsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListAppsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Whether an app is installed, runs, is in the foreground, or has crashed.
     * </pre>
     */
    default void getAppStatus(dev.simmux.v1.GetAppStatusRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetAppStatusResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetAppStatusMethod(), responseObserver);
    }

    /**
     * <pre>
     * The app in the foreground.
     * </pre>
     */
    default void getForegroundApp(dev.simmux.v1.GetForegroundAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetForegroundAppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetForegroundAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts an app, or brings it to the foreground. Fails with APP_NOT_INSTALLED or APP_CRASHED.
     * </pre>
     */
    default void launchApp(dev.simmux.v1.LaunchAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.LaunchAppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getLaunchAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Ends an app, and keeps its data. One that is not running succeeds. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    default void terminateApp(dev.simmux.v1.TerminateAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TerminateAppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getTerminateAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Ends an app and discards its data and permissions. The iOS keychain and app groups are shared between apps, and
     * stay. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    default void resetApp(dev.simmux.v1.ResetAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ResetAppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResetAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Removes an app and its data. Fails with APP_NOT_INSTALLED, so that a mistyped id is not reported as success.
     * </pre>
     */
    default void uninstallApp(dev.simmux.v1.UninstallAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.UninstallAppResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getUninstallAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Uploads a build and installs it, keeping the data of an earlier version. Send the file in order, then close the
     * sending side; the last response contains the app. The format is detected from the content: an .apk, an .ipa, or a
     * zip or tar (plain or gzipped) that contains one .app built for the simulator. Fails with INVALID_ARGUMENT for
     * another kind of file, a cut upload, or an archive with a path or link that leaves it; LIMIT_EXCEEDED past 4 GiB (8
     * GiB or 100,000 entries unpacked); TIMED_OUT after 60 s without a message; STORAGE_FAILED on a full disk.
     * </pre>
     */
    default io.grpc.stub.StreamObserver<dev.simmux.v1.InstallAppRequest> installApp(
        io.grpc.stub.StreamObserver<dev.simmux.v1.InstallAppResponse> responseObserver) {
      return io.grpc.stub.ServerCalls.asyncUnimplementedStreamingCall(getInstallAppMethod(), responseObserver);
    }

    /**
     * <pre>
     * Streams one app's log lines until cancelled, across restarts of the app. The first response is sent immediately,
     * with the lines that the daemon has buffered, if any. Logs may contain secrets, so the view scope is not sufficient.
     * </pre>
     */
    default void watchLogs(dev.simmux.v1.WatchLogsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchLogsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWatchLogsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Who did what on a device: its last 500 events, from memory. The device may be off.
     * </pre>
     */
    default void listEvents(dev.simmux.v1.ListEventsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListEventsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListEventsMethod(), responseObserver);
    }

    /**
     * <pre>
     * The result of ListEvents (immediately, even if empty), then each new event until cancelled.
     * </pre>
     */
    default void watchEvents(dev.simmux.v1.WatchEventsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchEventsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWatchEventsMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service ActionService.
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public static abstract class ActionServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return ActionServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service ActionService.
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public static final class ActionServiceStub
      extends io.grpc.stub.AbstractAsyncStub<ActionServiceStub> {
    private ActionServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ActionServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ActionServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reads every setting that the device has.
     * </pre>
     */
    public void getSettings(dev.simmux.v1.GetSettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetSettingsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetSettingsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Changes the settings that are present in the request, and returns all settings as read back. Nothing changes if
     * one is unsupported. Fails with ACTION_FAILED when a setting reads back as something else, or not at all.
     * </pre>
     */
    public void updateSettings(dev.simmux.v1.UpdateSettingsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.UpdateSettingsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getUpdateSettingsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Sets or clears the simulated location. No device can read it back, and an Android emulator cannot clear it.
     * </pre>
     */
    public void setLocation(dev.simmux.v1.SetLocationRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetLocationResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSetLocationMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Allows, denies or resets one permission of one app. The system may end the app. Fails with APP_NOT_INSTALLED, or
     * ACTION_FAILED when an Android app does not declare the permission.
     * </pre>
     */
    public void setPermission(dev.simmux.v1.SetPermissionRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetPermissionResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSetPermissionMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Hands a push notification to the system. Whether a banner appears depends on the app's permission.
     * </pre>
     */
    public void sendPush(dev.simmux.v1.SendPushRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SendPushResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSendPushMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reads the device's clipboard. It may contain a password, so the view scope is not sufficient.
     * </pre>
     */
    public void getClipboard(dev.simmux.v1.GetClipboardRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetClipboardResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetClipboardMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Replaces the device's clipboard, and checks it by reading it back.
     * </pre>
     */
    public void setClipboard(dev.simmux.v1.SetClipboardRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.SetClipboardResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getSetClipboardMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Opens a web address or a deep link. Fails with ACTION_FAILED when no app handles it, and NOT_SATISFIED when
     * `expect_app` does not come to the foreground.
     * </pre>
     */
    public void openUrl(dev.simmux.v1.OpenUrlRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.OpenUrlResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getOpenUrlMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The installed apps, by id.
     * </pre>
     */
    public void listApps(dev.simmux.v1.ListAppsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListAppsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListAppsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Whether an app is installed, runs, is in the foreground, or has crashed.
     * </pre>
     */
    public void getAppStatus(dev.simmux.v1.GetAppStatusRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetAppStatusResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetAppStatusMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The app in the foreground.
     * </pre>
     */
    public void getForegroundApp(dev.simmux.v1.GetForegroundAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.GetForegroundAppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetForegroundAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts an app, or brings it to the foreground. Fails with APP_NOT_INSTALLED or APP_CRASHED.
     * </pre>
     */
    public void launchApp(dev.simmux.v1.LaunchAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.LaunchAppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getLaunchAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Ends an app, and keeps its data. One that is not running succeeds. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public void terminateApp(dev.simmux.v1.TerminateAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.TerminateAppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getTerminateAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Ends an app and discards its data and permissions. The iOS keychain and app groups are shared between apps, and
     * stay. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public void resetApp(dev.simmux.v1.ResetAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ResetAppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResetAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Removes an app and its data. Fails with APP_NOT_INSTALLED, so that a mistyped id is not reported as success.
     * </pre>
     */
    public void uninstallApp(dev.simmux.v1.UninstallAppRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.UninstallAppResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getUninstallAppMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Uploads a build and installs it, keeping the data of an earlier version. Send the file in order, then close the
     * sending side; the last response contains the app. The format is detected from the content: an .apk, an .ipa, or a
     * zip or tar (plain or gzipped) that contains one .app built for the simulator. Fails with INVALID_ARGUMENT for
     * another kind of file, a cut upload, or an archive with a path or link that leaves it; LIMIT_EXCEEDED past 4 GiB (8
     * GiB or 100,000 entries unpacked); TIMED_OUT after 60 s without a message; STORAGE_FAILED on a full disk.
     * </pre>
     */
    public io.grpc.stub.StreamObserver<dev.simmux.v1.InstallAppRequest> installApp(
        io.grpc.stub.StreamObserver<dev.simmux.v1.InstallAppResponse> responseObserver) {
      return io.grpc.stub.ClientCalls.asyncBidiStreamingCall(
          getChannel().newCall(getInstallAppMethod(), getCallOptions()), responseObserver);
    }

    /**
     * <pre>
     * Streams one app's log lines until cancelled, across restarts of the app. The first response is sent immediately,
     * with the lines that the daemon has buffered, if any. Logs may contain secrets, so the view scope is not sufficient.
     * </pre>
     */
    public void watchLogs(dev.simmux.v1.WatchLogsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchLogsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWatchLogsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Who did what on a device: its last 500 events, from memory. The device may be off.
     * </pre>
     */
    public void listEvents(dev.simmux.v1.ListEventsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListEventsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListEventsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The result of ListEvents (immediately, even if empty), then each new event until cancelled.
     * </pre>
     */
    public void watchEvents(dev.simmux.v1.WatchEventsRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WatchEventsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncServerStreamingCall(
          getChannel().newCall(getWatchEventsMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service ActionService.
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public static final class ActionServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<ActionServiceBlockingV2Stub> {
    private ActionServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ActionServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ActionServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Reads every setting that the device has.
     * </pre>
     */
    public dev.simmux.v1.GetSettingsResponse getSettings(dev.simmux.v1.GetSettingsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Changes the settings that are present in the request, and returns all settings as read back. Nothing changes if
     * one is unsupported. Fails with ACTION_FAILED when a setting reads back as something else, or not at all.
     * </pre>
     */
    public dev.simmux.v1.UpdateSettingsResponse updateSettings(dev.simmux.v1.UpdateSettingsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getUpdateSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets or clears the simulated location. No device can read it back, and an Android emulator cannot clear it.
     * </pre>
     */
    public dev.simmux.v1.SetLocationResponse setLocation(dev.simmux.v1.SetLocationRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSetLocationMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Allows, denies or resets one permission of one app. The system may end the app. Fails with APP_NOT_INSTALLED, or
     * ACTION_FAILED when an Android app does not declare the permission.
     * </pre>
     */
    public dev.simmux.v1.SetPermissionResponse setPermission(dev.simmux.v1.SetPermissionRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSetPermissionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Hands a push notification to the system. Whether a banner appears depends on the app's permission.
     * </pre>
     */
    public dev.simmux.v1.SendPushResponse sendPush(dev.simmux.v1.SendPushRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSendPushMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads the device's clipboard. It may contain a password, so the view scope is not sufficient.
     * </pre>
     */
    public dev.simmux.v1.GetClipboardResponse getClipboard(dev.simmux.v1.GetClipboardRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetClipboardMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Replaces the device's clipboard, and checks it by reading it back.
     * </pre>
     */
    public dev.simmux.v1.SetClipboardResponse setClipboard(dev.simmux.v1.SetClipboardRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getSetClipboardMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Opens a web address or a deep link. Fails with ACTION_FAILED when no app handles it, and NOT_SATISFIED when
     * `expect_app` does not come to the foreground.
     * </pre>
     */
    public dev.simmux.v1.OpenUrlResponse openUrl(dev.simmux.v1.OpenUrlRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getOpenUrlMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The installed apps, by id.
     * </pre>
     */
    public dev.simmux.v1.ListAppsResponse listApps(dev.simmux.v1.ListAppsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListAppsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Whether an app is installed, runs, is in the foreground, or has crashed.
     * </pre>
     */
    public dev.simmux.v1.GetAppStatusResponse getAppStatus(dev.simmux.v1.GetAppStatusRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetAppStatusMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The app in the foreground.
     * </pre>
     */
    public dev.simmux.v1.GetForegroundAppResponse getForegroundApp(dev.simmux.v1.GetForegroundAppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetForegroundAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts an app, or brings it to the foreground. Fails with APP_NOT_INSTALLED or APP_CRASHED.
     * </pre>
     */
    public dev.simmux.v1.LaunchAppResponse launchApp(dev.simmux.v1.LaunchAppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getLaunchAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends an app, and keeps its data. One that is not running succeeds. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public dev.simmux.v1.TerminateAppResponse terminateApp(dev.simmux.v1.TerminateAppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getTerminateAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends an app and discards its data and permissions. The iOS keychain and app groups are shared between apps, and
     * stay. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public dev.simmux.v1.ResetAppResponse resetApp(dev.simmux.v1.ResetAppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResetAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Removes an app and its data. Fails with APP_NOT_INSTALLED, so that a mistyped id is not reported as success.
     * </pre>
     */
    public dev.simmux.v1.UninstallAppResponse uninstallApp(dev.simmux.v1.UninstallAppRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getUninstallAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Uploads a build and installs it, keeping the data of an earlier version. Send the file in order, then close the
     * sending side; the last response contains the app. The format is detected from the content: an .apk, an .ipa, or a
     * zip or tar (plain or gzipped) that contains one .app built for the simulator. Fails with INVALID_ARGUMENT for
     * another kind of file, a cut upload, or an archive with a path or link that leaves it; LIMIT_EXCEEDED past 4 GiB (8
     * GiB or 100,000 entries unpacked); TIMED_OUT after 60 s without a message; STORAGE_FAILED on a full disk.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<dev.simmux.v1.InstallAppRequest, dev.simmux.v1.InstallAppResponse>
        installApp() {
      return io.grpc.stub.ClientCalls.blockingBidiStreamingCall(
          getChannel(), getInstallAppMethod(), getCallOptions());
    }

    /**
     * <pre>
     * Streams one app's log lines until cancelled, across restarts of the app. The first response is sent immediately,
     * with the lines that the daemon has buffered, if any. Logs may contain secrets, so the view scope is not sufficient.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WatchLogsResponse>
        watchLogs(dev.simmux.v1.WatchLogsRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWatchLogsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Who did what on a device: its last 500 events, from memory. The device may be off.
     * </pre>
     */
    public dev.simmux.v1.ListEventsResponse listEvents(dev.simmux.v1.ListEventsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListEventsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The result of ListEvents (immediately, even if empty), then each new event until cancelled.
     * </pre>
     */
    @io.grpc.ExperimentalApi("https://github.com/grpc/grpc-java/issues/10918")
    public io.grpc.stub.BlockingClientCall<?, dev.simmux.v1.WatchEventsResponse>
        watchEvents(dev.simmux.v1.WatchEventsRequest request) {
      return io.grpc.stub.ClientCalls.blockingV2ServerStreamingCall(
          getChannel(), getWatchEventsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service ActionService.
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public static final class ActionServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<ActionServiceBlockingStub> {
    private ActionServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ActionServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ActionServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reads every setting that the device has.
     * </pre>
     */
    public dev.simmux.v1.GetSettingsResponse getSettings(dev.simmux.v1.GetSettingsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Changes the settings that are present in the request, and returns all settings as read back. Nothing changes if
     * one is unsupported. Fails with ACTION_FAILED when a setting reads back as something else, or not at all.
     * </pre>
     */
    public dev.simmux.v1.UpdateSettingsResponse updateSettings(dev.simmux.v1.UpdateSettingsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getUpdateSettingsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets or clears the simulated location. No device can read it back, and an Android emulator cannot clear it.
     * </pre>
     */
    public dev.simmux.v1.SetLocationResponse setLocation(dev.simmux.v1.SetLocationRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSetLocationMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Allows, denies or resets one permission of one app. The system may end the app. Fails with APP_NOT_INSTALLED, or
     * ACTION_FAILED when an Android app does not declare the permission.
     * </pre>
     */
    public dev.simmux.v1.SetPermissionResponse setPermission(dev.simmux.v1.SetPermissionRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSetPermissionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Hands a push notification to the system. Whether a banner appears depends on the app's permission.
     * </pre>
     */
    public dev.simmux.v1.SendPushResponse sendPush(dev.simmux.v1.SendPushRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSendPushMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads the device's clipboard. It may contain a password, so the view scope is not sufficient.
     * </pre>
     */
    public dev.simmux.v1.GetClipboardResponse getClipboard(dev.simmux.v1.GetClipboardRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetClipboardMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Replaces the device's clipboard, and checks it by reading it back.
     * </pre>
     */
    public dev.simmux.v1.SetClipboardResponse setClipboard(dev.simmux.v1.SetClipboardRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getSetClipboardMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Opens a web address or a deep link. Fails with ACTION_FAILED when no app handles it, and NOT_SATISFIED when
     * `expect_app` does not come to the foreground.
     * </pre>
     */
    public dev.simmux.v1.OpenUrlResponse openUrl(dev.simmux.v1.OpenUrlRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getOpenUrlMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The installed apps, by id.
     * </pre>
     */
    public dev.simmux.v1.ListAppsResponse listApps(dev.simmux.v1.ListAppsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListAppsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Whether an app is installed, runs, is in the foreground, or has crashed.
     * </pre>
     */
    public dev.simmux.v1.GetAppStatusResponse getAppStatus(dev.simmux.v1.GetAppStatusRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetAppStatusMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The app in the foreground.
     * </pre>
     */
    public dev.simmux.v1.GetForegroundAppResponse getForegroundApp(dev.simmux.v1.GetForegroundAppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetForegroundAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts an app, or brings it to the foreground. Fails with APP_NOT_INSTALLED or APP_CRASHED.
     * </pre>
     */
    public dev.simmux.v1.LaunchAppResponse launchApp(dev.simmux.v1.LaunchAppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getLaunchAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends an app, and keeps its data. One that is not running succeeds. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public dev.simmux.v1.TerminateAppResponse terminateApp(dev.simmux.v1.TerminateAppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getTerminateAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends an app and discards its data and permissions. The iOS keychain and app groups are shared between apps, and
     * stay. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public dev.simmux.v1.ResetAppResponse resetApp(dev.simmux.v1.ResetAppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResetAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Removes an app and its data. Fails with APP_NOT_INSTALLED, so that a mistyped id is not reported as success.
     * </pre>
     */
    public dev.simmux.v1.UninstallAppResponse uninstallApp(dev.simmux.v1.UninstallAppRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getUninstallAppMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Streams one app's log lines until cancelled, across restarts of the app. The first response is sent immediately,
     * with the lines that the daemon has buffered, if any. Logs may contain secrets, so the view scope is not sufficient.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WatchLogsResponse> watchLogs(
        dev.simmux.v1.WatchLogsRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWatchLogsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Who did what on a device: its last 500 events, from memory. The device may be off.
     * </pre>
     */
    public dev.simmux.v1.ListEventsResponse listEvents(dev.simmux.v1.ListEventsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListEventsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The result of ListEvents (immediately, even if empty), then each new event until cancelled.
     * </pre>
     */
    public java.util.Iterator<dev.simmux.v1.WatchEventsResponse> watchEvents(
        dev.simmux.v1.WatchEventsRequest request) {
      return io.grpc.stub.ClientCalls.blockingServerStreamingCall(
          getChannel(), getWatchEventsMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service ActionService.
   * <pre>
   * Typed actions on a running device: settings, apps, logs, and the record of who did what.
   * Any RPC here can fail with DEVICE_NOT_RUNNING, UNSUPPORTED (see `Device.capabilities`), TIMED_OUT, or ACTION_FAILED
   * when the device's tool reports a failure. One that changes the device fails with DEVICE_CLAIMED for an agent when
   * another caller has claimed it. An `app_id` is a bundle id or a package name, of at most 255 characters.
   * </pre>
   */
  public static final class ActionServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<ActionServiceFutureStub> {
    private ActionServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ActionServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ActionServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reads every setting that the device has.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetSettingsResponse> getSettings(
        dev.simmux.v1.GetSettingsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetSettingsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Changes the settings that are present in the request, and returns all settings as read back. Nothing changes if
     * one is unsupported. Fails with ACTION_FAILED when a setting reads back as something else, or not at all.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.UpdateSettingsResponse> updateSettings(
        dev.simmux.v1.UpdateSettingsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getUpdateSettingsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Sets or clears the simulated location. No device can read it back, and an Android emulator cannot clear it.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SetLocationResponse> setLocation(
        dev.simmux.v1.SetLocationRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSetLocationMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Allows, denies or resets one permission of one app. The system may end the app. Fails with APP_NOT_INSTALLED, or
     * ACTION_FAILED when an Android app does not declare the permission.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SetPermissionResponse> setPermission(
        dev.simmux.v1.SetPermissionRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSetPermissionMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Hands a push notification to the system. Whether a banner appears depends on the app's permission.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SendPushResponse> sendPush(
        dev.simmux.v1.SendPushRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSendPushMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Reads the device's clipboard. It may contain a password, so the view scope is not sufficient.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetClipboardResponse> getClipboard(
        dev.simmux.v1.GetClipboardRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetClipboardMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Replaces the device's clipboard, and checks it by reading it back.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.SetClipboardResponse> setClipboard(
        dev.simmux.v1.SetClipboardRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getSetClipboardMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Opens a web address or a deep link. Fails with ACTION_FAILED when no app handles it, and NOT_SATISFIED when
     * `expect_app` does not come to the foreground.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.OpenUrlResponse> openUrl(
        dev.simmux.v1.OpenUrlRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getOpenUrlMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * The installed apps, by id.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListAppsResponse> listApps(
        dev.simmux.v1.ListAppsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListAppsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Whether an app is installed, runs, is in the foreground, or has crashed.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetAppStatusResponse> getAppStatus(
        dev.simmux.v1.GetAppStatusRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetAppStatusMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * The app in the foreground.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.GetForegroundAppResponse> getForegroundApp(
        dev.simmux.v1.GetForegroundAppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetForegroundAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Starts an app, or brings it to the foreground. Fails with APP_NOT_INSTALLED or APP_CRASHED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.LaunchAppResponse> launchApp(
        dev.simmux.v1.LaunchAppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getLaunchAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Ends an app, and keeps its data. One that is not running succeeds. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.TerminateAppResponse> terminateApp(
        dev.simmux.v1.TerminateAppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getTerminateAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Ends an app and discards its data and permissions. The iOS keychain and app groups are shared between apps, and
     * stay. Fails with APP_NOT_INSTALLED.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ResetAppResponse> resetApp(
        dev.simmux.v1.ResetAppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResetAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Removes an app and its data. Fails with APP_NOT_INSTALLED, so that a mistyped id is not reported as success.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.UninstallAppResponse> uninstallApp(
        dev.simmux.v1.UninstallAppRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getUninstallAppMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Who did what on a device: its last 500 events, from memory. The device may be off.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListEventsResponse> listEvents(
        dev.simmux.v1.ListEventsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListEventsMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_GET_SETTINGS = 0;
  private static final int METHODID_UPDATE_SETTINGS = 1;
  private static final int METHODID_SET_LOCATION = 2;
  private static final int METHODID_SET_PERMISSION = 3;
  private static final int METHODID_SEND_PUSH = 4;
  private static final int METHODID_GET_CLIPBOARD = 5;
  private static final int METHODID_SET_CLIPBOARD = 6;
  private static final int METHODID_OPEN_URL = 7;
  private static final int METHODID_LIST_APPS = 8;
  private static final int METHODID_GET_APP_STATUS = 9;
  private static final int METHODID_GET_FOREGROUND_APP = 10;
  private static final int METHODID_LAUNCH_APP = 11;
  private static final int METHODID_TERMINATE_APP = 12;
  private static final int METHODID_RESET_APP = 13;
  private static final int METHODID_UNINSTALL_APP = 14;
  private static final int METHODID_WATCH_LOGS = 15;
  private static final int METHODID_LIST_EVENTS = 16;
  private static final int METHODID_WATCH_EVENTS = 17;
  private static final int METHODID_INSTALL_APP = 18;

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
        case METHODID_GET_SETTINGS:
          serviceImpl.getSettings((dev.simmux.v1.GetSettingsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetSettingsResponse>) responseObserver);
          break;
        case METHODID_UPDATE_SETTINGS:
          serviceImpl.updateSettings((dev.simmux.v1.UpdateSettingsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.UpdateSettingsResponse>) responseObserver);
          break;
        case METHODID_SET_LOCATION:
          serviceImpl.setLocation((dev.simmux.v1.SetLocationRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SetLocationResponse>) responseObserver);
          break;
        case METHODID_SET_PERMISSION:
          serviceImpl.setPermission((dev.simmux.v1.SetPermissionRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SetPermissionResponse>) responseObserver);
          break;
        case METHODID_SEND_PUSH:
          serviceImpl.sendPush((dev.simmux.v1.SendPushRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SendPushResponse>) responseObserver);
          break;
        case METHODID_GET_CLIPBOARD:
          serviceImpl.getClipboard((dev.simmux.v1.GetClipboardRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetClipboardResponse>) responseObserver);
          break;
        case METHODID_SET_CLIPBOARD:
          serviceImpl.setClipboard((dev.simmux.v1.SetClipboardRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.SetClipboardResponse>) responseObserver);
          break;
        case METHODID_OPEN_URL:
          serviceImpl.openUrl((dev.simmux.v1.OpenUrlRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.OpenUrlResponse>) responseObserver);
          break;
        case METHODID_LIST_APPS:
          serviceImpl.listApps((dev.simmux.v1.ListAppsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListAppsResponse>) responseObserver);
          break;
        case METHODID_GET_APP_STATUS:
          serviceImpl.getAppStatus((dev.simmux.v1.GetAppStatusRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetAppStatusResponse>) responseObserver);
          break;
        case METHODID_GET_FOREGROUND_APP:
          serviceImpl.getForegroundApp((dev.simmux.v1.GetForegroundAppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.GetForegroundAppResponse>) responseObserver);
          break;
        case METHODID_LAUNCH_APP:
          serviceImpl.launchApp((dev.simmux.v1.LaunchAppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.LaunchAppResponse>) responseObserver);
          break;
        case METHODID_TERMINATE_APP:
          serviceImpl.terminateApp((dev.simmux.v1.TerminateAppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.TerminateAppResponse>) responseObserver);
          break;
        case METHODID_RESET_APP:
          serviceImpl.resetApp((dev.simmux.v1.ResetAppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ResetAppResponse>) responseObserver);
          break;
        case METHODID_UNINSTALL_APP:
          serviceImpl.uninstallApp((dev.simmux.v1.UninstallAppRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.UninstallAppResponse>) responseObserver);
          break;
        case METHODID_WATCH_LOGS:
          serviceImpl.watchLogs((dev.simmux.v1.WatchLogsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WatchLogsResponse>) responseObserver);
          break;
        case METHODID_LIST_EVENTS:
          serviceImpl.listEvents((dev.simmux.v1.ListEventsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListEventsResponse>) responseObserver);
          break;
        case METHODID_WATCH_EVENTS:
          serviceImpl.watchEvents((dev.simmux.v1.WatchEventsRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WatchEventsResponse>) responseObserver);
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
        case METHODID_INSTALL_APP:
          return (io.grpc.stub.StreamObserver<Req>) serviceImpl.installApp(
              (io.grpc.stub.StreamObserver<dev.simmux.v1.InstallAppResponse>) responseObserver);
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getGetSettingsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetSettingsRequest,
              dev.simmux.v1.GetSettingsResponse>(
                service, METHODID_GET_SETTINGS)))
        .addMethod(
          getUpdateSettingsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.UpdateSettingsRequest,
              dev.simmux.v1.UpdateSettingsResponse>(
                service, METHODID_UPDATE_SETTINGS)))
        .addMethod(
          getSetLocationMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SetLocationRequest,
              dev.simmux.v1.SetLocationResponse>(
                service, METHODID_SET_LOCATION)))
        .addMethod(
          getSetPermissionMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SetPermissionRequest,
              dev.simmux.v1.SetPermissionResponse>(
                service, METHODID_SET_PERMISSION)))
        .addMethod(
          getSendPushMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SendPushRequest,
              dev.simmux.v1.SendPushResponse>(
                service, METHODID_SEND_PUSH)))
        .addMethod(
          getGetClipboardMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetClipboardRequest,
              dev.simmux.v1.GetClipboardResponse>(
                service, METHODID_GET_CLIPBOARD)))
        .addMethod(
          getSetClipboardMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.SetClipboardRequest,
              dev.simmux.v1.SetClipboardResponse>(
                service, METHODID_SET_CLIPBOARD)))
        .addMethod(
          getOpenUrlMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.OpenUrlRequest,
              dev.simmux.v1.OpenUrlResponse>(
                service, METHODID_OPEN_URL)))
        .addMethod(
          getListAppsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListAppsRequest,
              dev.simmux.v1.ListAppsResponse>(
                service, METHODID_LIST_APPS)))
        .addMethod(
          getGetAppStatusMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetAppStatusRequest,
              dev.simmux.v1.GetAppStatusResponse>(
                service, METHODID_GET_APP_STATUS)))
        .addMethod(
          getGetForegroundAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.GetForegroundAppRequest,
              dev.simmux.v1.GetForegroundAppResponse>(
                service, METHODID_GET_FOREGROUND_APP)))
        .addMethod(
          getLaunchAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.LaunchAppRequest,
              dev.simmux.v1.LaunchAppResponse>(
                service, METHODID_LAUNCH_APP)))
        .addMethod(
          getTerminateAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.TerminateAppRequest,
              dev.simmux.v1.TerminateAppResponse>(
                service, METHODID_TERMINATE_APP)))
        .addMethod(
          getResetAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ResetAppRequest,
              dev.simmux.v1.ResetAppResponse>(
                service, METHODID_RESET_APP)))
        .addMethod(
          getUninstallAppMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.UninstallAppRequest,
              dev.simmux.v1.UninstallAppResponse>(
                service, METHODID_UNINSTALL_APP)))
        .addMethod(
          getInstallAppMethod(),
          io.grpc.stub.ServerCalls.asyncBidiStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.InstallAppRequest,
              dev.simmux.v1.InstallAppResponse>(
                service, METHODID_INSTALL_APP)))
        .addMethod(
          getWatchLogsMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WatchLogsRequest,
              dev.simmux.v1.WatchLogsResponse>(
                service, METHODID_WATCH_LOGS)))
        .addMethod(
          getListEventsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListEventsRequest,
              dev.simmux.v1.ListEventsResponse>(
                service, METHODID_LIST_EVENTS)))
        .addMethod(
          getWatchEventsMethod(),
          io.grpc.stub.ServerCalls.asyncServerStreamingCall(
            new MethodHandlers<
              dev.simmux.v1.WatchEventsRequest,
              dev.simmux.v1.WatchEventsResponse>(
                service, METHODID_WATCH_EVENTS)))
        .build();
  }

  private static abstract class ActionServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    ActionServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.ActionProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("ActionService");
    }
  }

  private static final class ActionServiceFileDescriptorSupplier
      extends ActionServiceBaseDescriptorSupplier {
    ActionServiceFileDescriptorSupplier() {}
  }

  private static final class ActionServiceMethodDescriptorSupplier
      extends ActionServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    ActionServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (ActionServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new ActionServiceFileDescriptorSupplier())
              .addMethod(getGetSettingsMethod())
              .addMethod(getUpdateSettingsMethod())
              .addMethod(getSetLocationMethod())
              .addMethod(getSetPermissionMethod())
              .addMethod(getSendPushMethod())
              .addMethod(getGetClipboardMethod())
              .addMethod(getSetClipboardMethod())
              .addMethod(getOpenUrlMethod())
              .addMethod(getListAppsMethod())
              .addMethod(getGetAppStatusMethod())
              .addMethod(getGetForegroundAppMethod())
              .addMethod(getLaunchAppMethod())
              .addMethod(getTerminateAppMethod())
              .addMethod(getResetAppMethod())
              .addMethod(getUninstallAppMethod())
              .addMethod(getInstallAppMethod())
              .addMethod(getWatchLogsMethod())
              .addMethod(getListEventsMethod())
              .addMethod(getWatchEventsMethod())
              .build();
        }
      }
    }
    return result;
  }
}
