import type { DescService } from "@bufbuild/protobuf";
import {
  type CallOptions,
  createClient,
  makeAnyClient,
  type Client as Stub,
  type Transport,
} from "@connectrpc/connect";
import { Attachment, type Limits } from "./attachment.js";
import { SimmuxError } from "./errors.js";
import { ActionService } from "./gen/simmux/v1/action_pb.js";
import { AuthService } from "./gen/simmux/v1/auth_pb.js";
import { AutomationService } from "./gen/simmux/v1/automation_pb.js";
import { DaemonService } from "./gen/simmux/v1/daemon_pb.js";
import { DeviceService } from "./gen/simmux/v1/device_pb.js";
import { HostService } from "./gen/simmux/v1/host_pb.js";
import { ScreenService } from "./gen/simmux/v1/screen_pb.js";

// Longer than the longest wait that a request can specify.
const UNARY_TIMEOUT_MS = 660_000;

/**
 * The generated stubs of one daemon. A call fails with a SimmuxError, or with its signal's reason once that is aborted.
 * Leaving a loop over a stream cancels the call.
 */
export class Client {
  readonly actions: Stub<typeof ActionService>;
  readonly auth: Stub<typeof AuthService>;
  readonly automation: Stub<typeof AutomationService>;
  readonly daemon: Stub<typeof DaemonService>;
  readonly devices: Stub<typeof DeviceService>;
  readonly hosts: Stub<typeof HostService>;
  readonly screen: Stub<typeof ScreenService>;

  constructor(
    transport: Transport,
    /** Closes the connection, and ends its calls. */
    readonly close: () => void,
  ) {
    this.actions = createStub(ActionService, transport);
    this.auth = createStub(AuthService, transport);
    this.automation = createStub(AutomationService, transport);
    this.daemon = createStub(DaemonService, transport);
    this.devices = createStub(DeviceService, transport);
    this.hosts = createStub(HostService, transport);
    this.screen = createStub(ScreenService, transport);
  }

  attach(device = "", options: { limits?: Limits; signal?: AbortSignal } = {}): Attachment {
    return new Attachment(this.screen, device, options.limits, options.signal);
  }
}

type Method = (input: unknown, options: CallOptions) => unknown;

function createStub<S extends DescService>(service: S, transport: Transport): Stub<S> {
  const connectClient = createClient(service, transport) as Record<string, unknown>;
  return makeAnyClient(service, ({ localName, methodKind }) => {
    const method = connectClient[localName] as Method;
    const isStreaming = methodKind === "server_streaming" || methodKind === "bidi_streaming";
    return (input: unknown, options: CallOptions = {}) =>
      (isStreaming ? callStreaming : callUnary)(method, input, options);
  }) as Stub<S>;
}

async function callUnary(method: Method, input: unknown, options: CallOptions): Promise<unknown> {
  try {
    return await method(input, { timeoutMs: UNARY_TIMEOUT_MS, ...options });
  } catch (failure) {
    options.signal?.throwIfAborted();
    throw SimmuxError.from(failure);
  }
}

async function* callStreaming(method: Method, input: unknown, options: CallOptions): AsyncIterable<unknown> {
  const cancellation = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, cancellation.signal]) : cancellation.signal;
  try {
    yield* method(input, { ...options, signal }) as AsyncIterable<unknown>;
  } catch (failure) {
    options.signal?.throwIfAborted();
    throw SimmuxError.from(failure);
  } finally {
    cancellation.abort();
  }
}
