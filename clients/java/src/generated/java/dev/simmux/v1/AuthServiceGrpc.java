package dev.simmux.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Issues and revokes credentials.
 * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
 * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
 * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class AuthServiceGrpc {

  private AuthServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "simmux.v1.AuthService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.WhoAmIRequest,
      dev.simmux.v1.WhoAmIResponse> getWhoAmIMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "WhoAmI",
      requestType = dev.simmux.v1.WhoAmIRequest.class,
      responseType = dev.simmux.v1.WhoAmIResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.WhoAmIRequest,
      dev.simmux.v1.WhoAmIResponse> getWhoAmIMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.WhoAmIRequest, dev.simmux.v1.WhoAmIResponse> getWhoAmIMethod;
    if ((getWhoAmIMethod = AuthServiceGrpc.getWhoAmIMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getWhoAmIMethod = AuthServiceGrpc.getWhoAmIMethod) == null) {
          AuthServiceGrpc.getWhoAmIMethod = getWhoAmIMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.WhoAmIRequest, dev.simmux.v1.WhoAmIResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "WhoAmI"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WhoAmIRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.WhoAmIResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("WhoAmI"))
              .build();
        }
      }
    }
    return getWhoAmIMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.CreateTokenRequest,
      dev.simmux.v1.CreateTokenResponse> getCreateTokenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CreateToken",
      requestType = dev.simmux.v1.CreateTokenRequest.class,
      responseType = dev.simmux.v1.CreateTokenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.CreateTokenRequest,
      dev.simmux.v1.CreateTokenResponse> getCreateTokenMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.CreateTokenRequest, dev.simmux.v1.CreateTokenResponse> getCreateTokenMethod;
    if ((getCreateTokenMethod = AuthServiceGrpc.getCreateTokenMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getCreateTokenMethod = AuthServiceGrpc.getCreateTokenMethod) == null) {
          AuthServiceGrpc.getCreateTokenMethod = getCreateTokenMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.CreateTokenRequest, dev.simmux.v1.CreateTokenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CreateToken"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.CreateTokenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.CreateTokenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("CreateToken"))
              .build();
        }
      }
    }
    return getCreateTokenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.ListTokensRequest,
      dev.simmux.v1.ListTokensResponse> getListTokensMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListTokens",
      requestType = dev.simmux.v1.ListTokensRequest.class,
      responseType = dev.simmux.v1.ListTokensResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.ListTokensRequest,
      dev.simmux.v1.ListTokensResponse> getListTokensMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.ListTokensRequest, dev.simmux.v1.ListTokensResponse> getListTokensMethod;
    if ((getListTokensMethod = AuthServiceGrpc.getListTokensMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getListTokensMethod = AuthServiceGrpc.getListTokensMethod) == null) {
          AuthServiceGrpc.getListTokensMethod = getListTokensMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.ListTokensRequest, dev.simmux.v1.ListTokensResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListTokens"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListTokensRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.ListTokensResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("ListTokens"))
              .build();
        }
      }
    }
    return getListTokensMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.RevokeTokenRequest,
      dev.simmux.v1.RevokeTokenResponse> getRevokeTokenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "RevokeToken",
      requestType = dev.simmux.v1.RevokeTokenRequest.class,
      responseType = dev.simmux.v1.RevokeTokenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.RevokeTokenRequest,
      dev.simmux.v1.RevokeTokenResponse> getRevokeTokenMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.RevokeTokenRequest, dev.simmux.v1.RevokeTokenResponse> getRevokeTokenMethod;
    if ((getRevokeTokenMethod = AuthServiceGrpc.getRevokeTokenMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getRevokeTokenMethod = AuthServiceGrpc.getRevokeTokenMethod) == null) {
          AuthServiceGrpc.getRevokeTokenMethod = getRevokeTokenMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.RevokeTokenRequest, dev.simmux.v1.RevokeTokenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "RevokeToken"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RevokeTokenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.RevokeTokenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("RevokeToken"))
              .build();
        }
      }
    }
    return getRevokeTokenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.DeriveTokenRequest,
      dev.simmux.v1.DeriveTokenResponse> getDeriveTokenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DeriveToken",
      requestType = dev.simmux.v1.DeriveTokenRequest.class,
      responseType = dev.simmux.v1.DeriveTokenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.DeriveTokenRequest,
      dev.simmux.v1.DeriveTokenResponse> getDeriveTokenMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.DeriveTokenRequest, dev.simmux.v1.DeriveTokenResponse> getDeriveTokenMethod;
    if ((getDeriveTokenMethod = AuthServiceGrpc.getDeriveTokenMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getDeriveTokenMethod = AuthServiceGrpc.getDeriveTokenMethod) == null) {
          AuthServiceGrpc.getDeriveTokenMethod = getDeriveTokenMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.DeriveTokenRequest, dev.simmux.v1.DeriveTokenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DeriveToken"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeriveTokenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.DeriveTokenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("DeriveToken"))
              .build();
        }
      }
    }
    return getDeriveTokenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.simmux.v1.CreateTicketRequest,
      dev.simmux.v1.CreateTicketResponse> getCreateTicketMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CreateTicket",
      requestType = dev.simmux.v1.CreateTicketRequest.class,
      responseType = dev.simmux.v1.CreateTicketResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.simmux.v1.CreateTicketRequest,
      dev.simmux.v1.CreateTicketResponse> getCreateTicketMethod() {
    io.grpc.MethodDescriptor<dev.simmux.v1.CreateTicketRequest, dev.simmux.v1.CreateTicketResponse> getCreateTicketMethod;
    if ((getCreateTicketMethod = AuthServiceGrpc.getCreateTicketMethod) == null) {
      synchronized (AuthServiceGrpc.class) {
        if ((getCreateTicketMethod = AuthServiceGrpc.getCreateTicketMethod) == null) {
          AuthServiceGrpc.getCreateTicketMethod = getCreateTicketMethod =
              io.grpc.MethodDescriptor.<dev.simmux.v1.CreateTicketRequest, dev.simmux.v1.CreateTicketResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CreateTicket"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.CreateTicketRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.simmux.v1.CreateTicketResponse.getDefaultInstance()))
              .setSchemaDescriptor(new AuthServiceMethodDescriptorSupplier("CreateTicket"))
              .build();
        }
      }
    }
    return getCreateTicketMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static AuthServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AuthServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AuthServiceStub>() {
        @java.lang.Override
        public AuthServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AuthServiceStub(channel, callOptions);
        }
      };
    return AuthServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static AuthServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AuthServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AuthServiceBlockingV2Stub>() {
        @java.lang.Override
        public AuthServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AuthServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return AuthServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static AuthServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AuthServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AuthServiceBlockingStub>() {
        @java.lang.Override
        public AuthServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AuthServiceBlockingStub(channel, callOptions);
        }
      };
    return AuthServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static AuthServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<AuthServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<AuthServiceFutureStub>() {
        @java.lang.Override
        public AuthServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new AuthServiceFutureStub(channel, callOptions);
        }
      };
    return AuthServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * The caller's own token.
     * </pre>
     */
    default void whoAmI(dev.simmux.v1.WhoAmIRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WhoAmIResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getWhoAmIMethod(), responseObserver);
    }

    /**
     * <pre>
     * Makes a token. Only its hash is stored, so this is the one time that the secret is seen.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT, or LIMIT_EXCEEDED past 1,000 tokens.
     * </pre>
     */
    default void createToken(dev.simmux.v1.CreateTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTokenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCreateTokenMethod(), responseObserver);
    }

    /**
     * <pre>
     * The owner's token, every stored one, and the panel sessions and unused panel links, without their secrets.
     * </pre>
     */
    default void listTokens(dev.simmux.v1.ListTokensRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListTokensResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListTokensMethod(), responseObserver);
    }

    /**
     * <pre>
     * Deletes a token, panel session or panel link, and ends its open calls and those of everything derived from it.
     * Fails with NOT_FOUND, or with INVALID_ARGUMENT for `owner`.
     * </pre>
     */
    default void revokeToken(dev.simmux.v1.RevokeTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RevokeTokenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRevokeTokenMethod(), responseObserver);
    }

    /**
     * <pre>
     * Makes a token that can do no more than the caller's. It is not stored or listed, and ends with the caller's token.
     * Fails with PERMISSION_DENIED for a wider scope.
     * </pre>
     */
    default void deriveToken(dev.simmux.v1.DeriveTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeriveTokenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDeriveTokenMethod(), responseObserver);
    }

    /**
     * <pre>
     * Makes a ticket that stands for the caller's token once, where a header cannot be sent.
     * Fails with LIMIT_EXCEEDED past 100 unused tickets of one token.
     * </pre>
     */
    default void createTicket(dev.simmux.v1.CreateTicketRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTicketResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCreateTicketMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service AuthService.
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public static abstract class AuthServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return AuthServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service AuthService.
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public static final class AuthServiceStub
      extends io.grpc.stub.AbstractAsyncStub<AuthServiceStub> {
    private AuthServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AuthServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AuthServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * The caller's own token.
     * </pre>
     */
    public void whoAmI(dev.simmux.v1.WhoAmIRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.WhoAmIResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getWhoAmIMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Makes a token. Only its hash is stored, so this is the one time that the secret is seen.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT, or LIMIT_EXCEEDED past 1,000 tokens.
     * </pre>
     */
    public void createToken(dev.simmux.v1.CreateTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTokenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCreateTokenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * The owner's token, every stored one, and the panel sessions and unused panel links, without their secrets.
     * </pre>
     */
    public void listTokens(dev.simmux.v1.ListTokensRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.ListTokensResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListTokensMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Deletes a token, panel session or panel link, and ends its open calls and those of everything derived from it.
     * Fails with NOT_FOUND, or with INVALID_ARGUMENT for `owner`.
     * </pre>
     */
    public void revokeToken(dev.simmux.v1.RevokeTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.RevokeTokenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getRevokeTokenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Makes a token that can do no more than the caller's. It is not stored or listed, and ends with the caller's token.
     * Fails with PERMISSION_DENIED for a wider scope.
     * </pre>
     */
    public void deriveToken(dev.simmux.v1.DeriveTokenRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.DeriveTokenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDeriveTokenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Makes a ticket that stands for the caller's token once, where a header cannot be sent.
     * Fails with LIMIT_EXCEEDED past 100 unused tickets of one token.
     * </pre>
     */
    public void createTicket(dev.simmux.v1.CreateTicketRequest request,
        io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTicketResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCreateTicketMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service AuthService.
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public static final class AuthServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<AuthServiceBlockingV2Stub> {
    private AuthServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AuthServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AuthServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * The caller's own token.
     * </pre>
     */
    public dev.simmux.v1.WhoAmIResponse whoAmI(dev.simmux.v1.WhoAmIRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getWhoAmIMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a token. Only its hash is stored, so this is the one time that the secret is seen.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT, or LIMIT_EXCEEDED past 1,000 tokens.
     * </pre>
     */
    public dev.simmux.v1.CreateTokenResponse createToken(dev.simmux.v1.CreateTokenRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCreateTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The owner's token, every stored one, and the panel sessions and unused panel links, without their secrets.
     * </pre>
     */
    public dev.simmux.v1.ListTokensResponse listTokens(dev.simmux.v1.ListTokensRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListTokensMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes a token, panel session or panel link, and ends its open calls and those of everything derived from it.
     * Fails with NOT_FOUND, or with INVALID_ARGUMENT for `owner`.
     * </pre>
     */
    public dev.simmux.v1.RevokeTokenResponse revokeToken(dev.simmux.v1.RevokeTokenRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getRevokeTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a token that can do no more than the caller's. It is not stored or listed, and ends with the caller's token.
     * Fails with PERMISSION_DENIED for a wider scope.
     * </pre>
     */
    public dev.simmux.v1.DeriveTokenResponse deriveToken(dev.simmux.v1.DeriveTokenRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDeriveTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a ticket that stands for the caller's token once, where a header cannot be sent.
     * Fails with LIMIT_EXCEEDED past 100 unused tickets of one token.
     * </pre>
     */
    public dev.simmux.v1.CreateTicketResponse createTicket(dev.simmux.v1.CreateTicketRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCreateTicketMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service AuthService.
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public static final class AuthServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<AuthServiceBlockingStub> {
    private AuthServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AuthServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AuthServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * The caller's own token.
     * </pre>
     */
    public dev.simmux.v1.WhoAmIResponse whoAmI(dev.simmux.v1.WhoAmIRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getWhoAmIMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a token. Only its hash is stored, so this is the one time that the secret is seen.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT, or LIMIT_EXCEEDED past 1,000 tokens.
     * </pre>
     */
    public dev.simmux.v1.CreateTokenResponse createToken(dev.simmux.v1.CreateTokenRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCreateTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * The owner's token, every stored one, and the panel sessions and unused panel links, without their secrets.
     * </pre>
     */
    public dev.simmux.v1.ListTokensResponse listTokens(dev.simmux.v1.ListTokensRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListTokensMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes a token, panel session or panel link, and ends its open calls and those of everything derived from it.
     * Fails with NOT_FOUND, or with INVALID_ARGUMENT for `owner`.
     * </pre>
     */
    public dev.simmux.v1.RevokeTokenResponse revokeToken(dev.simmux.v1.RevokeTokenRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getRevokeTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a token that can do no more than the caller's. It is not stored or listed, and ends with the caller's token.
     * Fails with PERMISSION_DENIED for a wider scope.
     * </pre>
     */
    public dev.simmux.v1.DeriveTokenResponse deriveToken(dev.simmux.v1.DeriveTokenRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDeriveTokenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes a ticket that stands for the caller's token once, where a header cannot be sent.
     * Fails with LIMIT_EXCEEDED past 100 unused tickets of one token.
     * </pre>
     */
    public dev.simmux.v1.CreateTicketResponse createTicket(dev.simmux.v1.CreateTicketRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCreateTicketMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service AuthService.
   * <pre>
   * Issues and revokes credentials.
   * Every call to any service carries the metadata `authorization: Bearer &lt;token&gt;`. It may also carry `simmux-actor`
   * (percent-encoded, at most 384 characters), which distinguishes the agents that share a token in claims and the event
   * log, and `simmux-scope` (such as `agent`), with which a relay narrows its token for one call on a client's behalf.
   * </pre>
   */
  public static final class AuthServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<AuthServiceFutureStub> {
    private AuthServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected AuthServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new AuthServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * The caller's own token.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.WhoAmIResponse> whoAmI(
        dev.simmux.v1.WhoAmIRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getWhoAmIMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Makes a token. Only its hash is stored, so this is the one time that the secret is seen.
     * Fails with ALREADY_EXISTS, INVALID_ARGUMENT, or LIMIT_EXCEEDED past 1,000 tokens.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.CreateTokenResponse> createToken(
        dev.simmux.v1.CreateTokenRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCreateTokenMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * The owner's token, every stored one, and the panel sessions and unused panel links, without their secrets.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.ListTokensResponse> listTokens(
        dev.simmux.v1.ListTokensRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListTokensMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Deletes a token, panel session or panel link, and ends its open calls and those of everything derived from it.
     * Fails with NOT_FOUND, or with INVALID_ARGUMENT for `owner`.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.RevokeTokenResponse> revokeToken(
        dev.simmux.v1.RevokeTokenRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getRevokeTokenMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Makes a token that can do no more than the caller's. It is not stored or listed, and ends with the caller's token.
     * Fails with PERMISSION_DENIED for a wider scope.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.DeriveTokenResponse> deriveToken(
        dev.simmux.v1.DeriveTokenRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDeriveTokenMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Makes a ticket that stands for the caller's token once, where a header cannot be sent.
     * Fails with LIMIT_EXCEEDED past 100 unused tickets of one token.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.simmux.v1.CreateTicketResponse> createTicket(
        dev.simmux.v1.CreateTicketRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCreateTicketMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_WHO_AM_I = 0;
  private static final int METHODID_CREATE_TOKEN = 1;
  private static final int METHODID_LIST_TOKENS = 2;
  private static final int METHODID_REVOKE_TOKEN = 3;
  private static final int METHODID_DERIVE_TOKEN = 4;
  private static final int METHODID_CREATE_TICKET = 5;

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
        case METHODID_WHO_AM_I:
          serviceImpl.whoAmI((dev.simmux.v1.WhoAmIRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.WhoAmIResponse>) responseObserver);
          break;
        case METHODID_CREATE_TOKEN:
          serviceImpl.createToken((dev.simmux.v1.CreateTokenRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTokenResponse>) responseObserver);
          break;
        case METHODID_LIST_TOKENS:
          serviceImpl.listTokens((dev.simmux.v1.ListTokensRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.ListTokensResponse>) responseObserver);
          break;
        case METHODID_REVOKE_TOKEN:
          serviceImpl.revokeToken((dev.simmux.v1.RevokeTokenRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.RevokeTokenResponse>) responseObserver);
          break;
        case METHODID_DERIVE_TOKEN:
          serviceImpl.deriveToken((dev.simmux.v1.DeriveTokenRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.DeriveTokenResponse>) responseObserver);
          break;
        case METHODID_CREATE_TICKET:
          serviceImpl.createTicket((dev.simmux.v1.CreateTicketRequest) request,
              (io.grpc.stub.StreamObserver<dev.simmux.v1.CreateTicketResponse>) responseObserver);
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
          getWhoAmIMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.WhoAmIRequest,
              dev.simmux.v1.WhoAmIResponse>(
                service, METHODID_WHO_AM_I)))
        .addMethod(
          getCreateTokenMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.CreateTokenRequest,
              dev.simmux.v1.CreateTokenResponse>(
                service, METHODID_CREATE_TOKEN)))
        .addMethod(
          getListTokensMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.ListTokensRequest,
              dev.simmux.v1.ListTokensResponse>(
                service, METHODID_LIST_TOKENS)))
        .addMethod(
          getRevokeTokenMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.RevokeTokenRequest,
              dev.simmux.v1.RevokeTokenResponse>(
                service, METHODID_REVOKE_TOKEN)))
        .addMethod(
          getDeriveTokenMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.DeriveTokenRequest,
              dev.simmux.v1.DeriveTokenResponse>(
                service, METHODID_DERIVE_TOKEN)))
        .addMethod(
          getCreateTicketMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.simmux.v1.CreateTicketRequest,
              dev.simmux.v1.CreateTicketResponse>(
                service, METHODID_CREATE_TICKET)))
        .build();
  }

  private static abstract class AuthServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    AuthServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.simmux.v1.AuthProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("AuthService");
    }
  }

  private static final class AuthServiceFileDescriptorSupplier
      extends AuthServiceBaseDescriptorSupplier {
    AuthServiceFileDescriptorSupplier() {}
  }

  private static final class AuthServiceMethodDescriptorSupplier
      extends AuthServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    AuthServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (AuthServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new AuthServiceFileDescriptorSupplier())
              .addMethod(getWhoAmIMethod())
              .addMethod(getCreateTokenMethod())
              .addMethod(getListTokensMethod())
              .addMethod(getRevokeTokenMethod())
              .addMethod(getDeriveTokenMethod())
              .addMethod(getCreateTicketMethod())
              .build();
        }
      }
    }
    return result;
  }
}
