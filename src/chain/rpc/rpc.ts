import { setTimeout as sleep } from "node:timers/promises";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { Endpoint } from "./endpoint.js";
import { type HttpReply, send } from "./http.js";
import {
  CUT_SHORT,
  LONE_ID,
  parseRpcReply,
  type RpcFault,
  type RpcOutcome,
  readBatchReply,
} from "./reply.js";

export type RetryPolicy = {
  /** How long a node may stay silent before we ask whether it is alive, and then wait for that. */
  silenceMs: number;
  /** How long a living node may take over a lookup, and over a request that executes or searches. */
  lookupMs: number;
  workMs: number;
  /** The pause before each new attempt. */
  backoffMs: number[];
};

const DEFAULT_POLICY: RetryPolicy = {
  silenceMs: 4_000,
  lookupMs: 15_000,
  workMs: 120_000,
  backoffMs: [250, 750, 2_000],
};

const LONGEST_RETRY_AFTER_MS = 5_000;
const REPEATABLE =
  /^(eth_(?!send|sign|submit|new|uninstall|getFilterChanges)|net_|web3_|debug_(trace|get)|trace_|\w+_(metadata|nodeInfo|getAutomine)$)/;
const SLOW_METHODS =
  /^(eth_(call|estimateGas|createAccessList|getLogs|getProof|send)|debug_|trace_|anvil_|hardhat_|evm_)/;

export type Connection = {
  endpoint: Endpoint;
  /** The node that this one forks, whose URL it may repeat in an error. */
  upstream?: Endpoint;
  policy?: RetryPolicy;
};

export type RpcCall = { method: string; params: unknown[] };

type Message = { method: string; body: string; read(reply: HttpReply): RpcOutcome };

/** What a node said when it understood a request and refused it. */
export type NodeError = { code: number; reason: string; data?: string; txHash?: Hex };

/** The node's own answer behind an RPC_ERROR; nothing when it failed to answer at all. */
export function getNodeError(error: unknown): NodeError | undefined {
  const isRefusal = error instanceof CupelError && typeof error.context?.reason === "string";
  return isRefusal ? (error.context as NodeError) : undefined;
}

/** For `catch`: what the node refused has no result, and any other failure stands. */
export function unlessRefused(error: unknown): undefined {
  if (!getNodeError(error)) throw error;
}

/** One JSON-RPC call. A read is tried again after a passing fault; a change never is. */
export function callRpc(
  connection: Connection,
  method: string,
  params: unknown[],
  task: Task = {},
): Promise<unknown> {
  const message = { method, body: envelope(method, params), read: parseRpcReply };
  return exchange(connection, message, task);
}

/** Reads in one request. Nothing if the node takes no batch of this size. */
export async function callBatch(
  connection: Connection,
  calls: RpcCall[],
  task: Task,
): Promise<(RpcOutcome | undefined)[] | undefined> {
  const body = `[${calls.map(({ method, params }, id) => envelope(method, params, id))}]`;
  const read = (reply: HttpReply): RpcOutcome => readBatchReply(reply, calls.length);
  const message = { method: calls[0]?.method ?? "", body, read };
  return (await exchange(connection, message, task)) as RpcOutcome[] | undefined;
}

async function exchange(connection: Connection, message: Message, task: Task): Promise<unknown> {
  const { method } = message;
  const pauses = REPEATABLE.test(method)
    ? [...(connection.policy ?? DEFAULT_POLICY).backoffMs]
    : [];
  for (;;) {
    const outcome = await attempt(connection, message, task);
    if ("result" in outcome) return outcome.result;
    const pause = pauses.shift();
    const asked = outcome.retryAfterMs ?? 0;
    if (!outcome.passing || pause === undefined || asked > LONGEST_RETRY_AFTER_MS) {
      throw toRpcError(connection, method, outcome);
    }
    // A node that names its own pause gets it once, so that a refusal still comes within seconds.
    if (asked > 1_000) pauses.length = 0;
    await sleep(Math.max(pause, asked), undefined, { signal: task.signal });
  }
}

async function attempt(
  { endpoint, policy = DEFAULT_POLICY }: Connection,
  { method, body, read }: Message,
  task: Task,
): Promise<RpcOutcome> {
  if (task.signal?.aborted) throw cancelled();
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  task.signal?.addEventListener("abort", cancel);
  const started = Date.now();
  const deadline = setTimeout(cancel, SLOW_METHODS.test(method) ? policy.workMs : policy.lookupMs);
  // Silence alone does not tell a hung node from a busy one; a second, trivial request does.
  const watchdog = setTimeout(async () => {
    const isAlive = await answers(endpoint, policy.silenceMs, controller.signal);
    if (controller.signal.aborted) return;
    if (!isAlive) return cancel();
    task.progress?.(`Waiting for ${endpoint.label} to answer ${method}`);
    watchdog.refresh();
  }, policy.silenceMs);

  try {
    const reply = await send(endpoint, body, {
      signal: controller.signal,
      reuseConnection: REPEATABLE.test(method),
      onData: () => watchdog.refresh(),
    });
    return read(reply);
  } catch (error) {
    if (task.signal?.aborted) throw cancelled();
    if (!controller.signal.aborted) return connectionFault(error);
    const seconds = Math.round((Date.now() - started) / 1000);
    return { problem: `did not answer within ${seconds} s`, advice: "Check it, or use another" };
  } finally {
    clearTimeout(deadline);
    clearTimeout(watchdog);
    task.signal?.removeEventListener("abort", cancel);
    controller.abort();
  }
}

async function answers(endpoint: Endpoint, withinMs: number, until: AbortSignal): Promise<boolean> {
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  const timer = setTimeout(cancel, withinMs);
  until.addEventListener("abort", cancel);
  try {
    const options = { signal: controller.signal, reuseConnection: false, onData: () => {} };
    await send(endpoint, envelope("eth_chainId", []), options);
    return true;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    until.removeEventListener("abort", cancel);
  }
}

function envelope(method: string, params: unknown[], id = LONE_ID): string {
  return JSON.stringify({ jsonrpc: "2.0", id, method, params }, (_key, value) =>
    typeof value === "bigint" ? `0x${value.toString(16)}` : value,
  );
}

function cancelled(): CupelError {
  return new CupelError("CANCELLED", "The work was cancelled.");
}

function connectionFault(error: unknown): RpcFault {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ECONNREFUSED") {
    return { problem: "refused the connection", advice: "Start it, or check the URL" };
  }
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") {
    const problem = "has a host name that does not resolve";
    return { problem, advice: "Check the URL and the network" };
  }
  if (code === "ECONNRESET" || code === "EPIPE") return CUT_SHORT;
  const words = getErrorMessage(error) || code;
  return { problem: "could not be read", words, advice: "Check the URL" };
}

function toRpcError(
  { endpoint, upstream }: Connection,
  method: string,
  fault: RpcFault,
): CupelError {
  const quote = (text: string): string => Endpoint.quote(text, endpoint, upstream);
  const words = fault.words ? quote(fault.words).replace(/\.$/, "") : "";
  const cause = `The node at ${endpoint.label} ${fault.problem} (${method})${words && `: ${words}`}.`;
  const context: Record<string, unknown> = { node: endpoint.label, method };
  if (fault.status !== undefined) context.status = fault.status;
  if (fault.refusal) {
    const { code, data, txHash } = fault.refusal;
    Object.assign(context, { code, reason: words }, txHash && { txHash });
    if (data !== undefined) context.data = /^0x([0-9a-f]{2})*$/i.test(data) ? data : quote(data);
  }
  return new CupelError("RPC_ERROR", fault.advice ? `${cause} ${fault.advice}.` : cause, context);
}
