// What the handlers of requests share.
import { setMaxListeners } from "node:events";
import { ProtocolError, ProtocolErrorCode, type ServerContext } from "@modelcontextprotocol/server";
import { type ErrorCode, toFailure } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";

const HEARTBEAT_MS = 5000;
const MAX_STEPS_PER_BEAT = 100;
const CLIENTS_FAULTS: ErrorCode[] = ["INVALID_ARGUMENT", "BLOCK_RANGE_TOO_LARGE", "UNKNOWN_TOOL"];

export type Paging = { cursor?: string | undefined } | undefined;

export function invalidParams(message: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

/** A failure as JSON-RPC's error, with our own code in its data. */
function throwProtocolError(error: unknown): never {
  const { code, message } = toFailure(error);
  const { InvalidParams, InternalError } = ProtocolErrorCode;
  const rpcCode = CLIENTS_FAULTS.includes(code) ? InvalidParams : InternalError;
  throw new ProtocolError(rpcCode, message, { code });
}

/** No cursor is ever given out. Some clients send an empty one for the first page. */
export function refuseCursor(params: Paging): void {
  if (params?.cursor) throw invalidParams("This list has one page. Leave cursor out.");
}

/** Runs work with the request's signal and, if the client asked for it, reports its progress. */
export async function asTask<T>(
  { mcpReq }: ServerContext,
  work: (task: Task) => Promise<T>,
): Promise<T> {
  const { signal } = mcpReq;
  // Every request to a node listens to it, and many may run at once.
  setMaxListeners(0, signal);
  const progressToken = mcpReq._meta?.progressToken;
  const run = (task: Task): Promise<T> => work(task).catch(throwProtocolError);
  if (progressToken === undefined) return run({ signal });

  let count = 0;
  let sinceBeat = 0;
  let latest = "Working";
  let finished = false;
  const progress = (message: string): void => {
    if (finished || signal.aborted) return;
    latest = message;
    if (++sinceBeat > MAX_STEPS_PER_BEAT) return;
    const params = { progressToken, progress: ++count, message: sanitize(message) };
    // A client that has gone needs no progress.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  // Clients extend their timeout on progress, so a long silent step repeats its message.
  const heartbeat = setInterval(() => {
    sinceBeat = 0;
    progress(latest);
  }, HEARTBEAT_MS).unref();
  try {
    return await run({ signal, progress });
  } finally {
    finished = true;
    clearInterval(heartbeat);
  }
}
