import { Code, ConnectError } from "@connectrpc/connect";
import { type Error as ErrorMessage, ErrorSchema, Reason } from "./gen/simmux/v1/errors_pb.js";

/** A failure with a machine-readable `reason` and a human-readable `remedy`. */
export class SimmuxError extends Error {
  override readonly name = "SimmuxError";

  constructor(
    readonly reason: Reason,
    message: string,
    readonly remedy = "",
    readonly metadata: Record<string, string> = {},
  ) {
    super(message);
  }

  static fromProto(error: ErrorMessage): SimmuxError {
    return new SimmuxError(error.reason, error.message, error.remedy, error.metadata);
  }

  /** Extract the daemon's error from a failed call, or describe the transport failure. */
  static from(failure: unknown): SimmuxError {
    if (failure instanceof SimmuxError) return failure;
    const error = ConnectError.from(failure);
    if (error.cause instanceof SimmuxError) return error.cause;
    const [detail] = error.findDetails(ErrorSchema);
    if (detail) return SimmuxError.fromProto(detail);
    const reason = REASON_OF_BARE_CODE[error.code] ?? Reason.INTERNAL;
    const remedy = reason === Reason.DAEMON_UNAVAILABLE ? DAEMON_REMEDY : "";
    return new SimmuxError(reason, error.rawMessage, remedy);
  }
}

const DAEMON_REMEDY = "Check that the daemon runs (`simmux status`) and that its address is right.";

const REASON_OF_BARE_CODE: Partial<Record<Code, Reason>> = {
  [Code.Unavailable]: Reason.DAEMON_UNAVAILABLE,
  [Code.Canceled]: Reason.DAEMON_UNAVAILABLE,
  [Code.Aborted]: Reason.DAEMON_UNAVAILABLE,
  // The daemon's own errors always carry details, so this code means a broken connection.
  [Code.Internal]: Reason.DAEMON_UNAVAILABLE,
  [Code.DeadlineExceeded]: Reason.TIMED_OUT,
  [Code.ResourceExhausted]: Reason.LIMIT_EXCEEDED,
  [Code.Unimplemented]: Reason.VERSION_MISMATCH,
  [Code.Unauthenticated]: Reason.UNAUTHENTICATED,
};

export function createUnavailableError(message: string, remedy = DAEMON_REMEDY): SimmuxError {
  return new SimmuxError(Reason.DAEMON_UNAVAILABLE, message, remedy);
}
