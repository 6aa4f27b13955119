/** Codes are part of the interface: add to them, never rename one. */
export type ErrorCode =
  // Arguments and configuration
  | "INVALID_ARGUMENT"
  | "INVALID_CONFIG"
  | "LIMIT_EXCEEDED"
  | "UNSUPPORTED"
  | "UNKNOWN_TOOL"
  // Files
  | "PATH_TRAVERSAL"
  | "FILE_NOT_FOUND"
  | "READ_ERROR"
  | "WRITE_ERROR"
  // Contracts
  | "COMPILE_ERROR"
  | "COMPILER_UNAVAILABLE"
  | "UNKNOWN_CONTRACT"
  | "AMBIGUOUS_CONTRACT"
  | "UNKNOWN_FUNCTION"
  | "AMBIGUOUS_FUNCTION"
  | "UNKNOWN_EVENT"
  | "AMBIGUOUS_EVENT"
  | "UNKNOWN_VARIABLE"
  | "NOT_DEPLOYABLE"
  // Chains
  | "RPC_ERROR"
  | "UNSUPPORTED_BLOCK_TAG"
  | "BLOCK_RANGE_TOO_LARGE"
  | "BROADCAST_REFUSED"
  | "NOT_A_DEVELOPMENT_NODE"
  | "TRANSACTION_REJECTED"
  | "SNAPSHOT_NOT_FOUND"
  | "SNAPSHOT_EXISTS"
  | "EXPLORER_ERROR"
  // Simulations
  | "UNKNOWN_TRANSACTION"
  | "UNKNOWN_SIMULATION"
  | "TENDERLY_ERROR"
  // Campaigns
  | "NO_TESTS"
  | "DEPLOYMENT_FAILED"
  | "UNKNOWN_CAMPAIGN"
  | "NOT_READY"
  | "CAMPAIGN_ENDED"
  // Verification
  | "UNVERIFIABLE"
  | "NOT_VERIFIED"
  | "SCRIPTS_REFUSED"
  // Everything else
  | "CANCELLED"
  | "INTERNAL_ERROR";

/** An error as plain data, which can cross to another thread or to a client. */
export type Failure = { code: ErrorCode; message: string; context?: Record<string, unknown> };

/** A job that could not be done. The message names the cause, then the next step. */
export class CupelError extends Error {
  override readonly name = "CupelError";
  readonly code: ErrorCode;
  readonly context: Record<string, unknown> | undefined;

  constructor(code: ErrorCode, message: string, context?: Record<string, unknown>) {
    super(message);
    this.code = code;
    this.context = context;
  }
}

export function toFailure(error: unknown): Failure {
  if (error instanceof CupelError) {
    const { code, message, context } = error;
    return context ? { code, message, context } : { code, message };
  }
  if (error instanceof Error && error.name === "AbortError") {
    return { code: "CANCELLED", message: "The work was cancelled." };
  }
  return { code: "INTERNAL_ERROR", message: `This is a fault in cupel: ${getErrorMessage(error)}` };
}

export function fromFailure({ code, message, context }: Failure): CupelError {
  return new CupelError(code, message, context);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For `JSON.stringify`, since a failure's context may hold a bigint. */
export function integersAsText(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? value.toString() : value;
}
