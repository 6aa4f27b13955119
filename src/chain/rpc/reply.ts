import type { Hex } from "../../primitives/bytes.js";
import { parseJson } from "../../primitives/json.js";
import type { HttpReply } from "./http.js";

/** Why a request gave no result. `words` and `data` are the node's, and are not sanitized. */
export type RpcFault = {
  problem: string;
  words?: string;
  advice?: string;
  status?: number;
  /** Whether the same request may well succeed in a moment. */
  passing?: boolean;
  retryAfterMs?: number;
  /** Present when the node understood the request and refused it. */
  refusal?: Omit<RpcError, "message">;
};

type RpcError = {
  code: number;
  message: string;
  data: string | undefined;
  txHash: Hex | undefined;
};

export type RpcOutcome = { result: unknown } | RpcFault;

/** The id of a request that is not in a batch. */
export const LONE_ID = 1;

export const CUT_SHORT: RpcFault = {
  problem: "cut its reply short",
  advice: "Try again, or use another",
  passing: true,
};

const CHECK_URL = "Check that this is its RPC URL";

const RATE_LIMIT =
  /rate.?limit|too many requests|request rate|requests? limit|per second|capacity/i;

const ADVICE: [words: RegExp, advice: string][] = [
  [
    /missing trie node|historical state|pruned|state .{0,80}(not |un)available|no state available|archive/i,
    "It no longer has that block's state: use an archive node, or a recent block",
  ],
  [
    /BlockOutOfRange/,
    "It has no such block, or has dropped the state of so old a one: check the block and the chain",
  ],
  [
    /header not found|unknown block|block not found/i,
    "It has no such block: check the block and the chain",
  ],
];

/** The result is the outcome of each call by its id; it is nothing if the batch was refused. */
export function readBatchReply(reply: HttpReply, size: number): RpcOutcome {
  const parsed: unknown = parseObject(reply.body);
  const entries = (Array.isArray(parsed) ? parsed : [parsed]).filter(isObject);
  const errors = entries.flatMap(({ error }) => (error ? [readError(error)] : []));
  const isCapped = errors.some((error) => !isRevert(error) && /batch/i.test(error.message));
  if (isCapped) return { result: undefined };
  if (!Array.isArray(parsed) || reply.status === 429) {
    const outcome = parseRpcReply(reply);
    return "result" in outcome || !outcome.passing ? { result: undefined } : outcome;
  }
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const outcomes = Array.from({ length: size }, (_, id): RpcOutcome | undefined => {
    const entry = byId.get(id);
    if (!entry?.error) return entry && "result" in entry ? { result: entry.result } : undefined;
    return parseRpcReply({ ...reply, status: 200, body: JSON.stringify(entry) });
  });
  return { result: outcomes.includes(undefined) ? undefined : outcomes };
}

/** Reads a JSON-RPC reply leniently, since providers put errors under any HTTP status. */
export function parseRpcReply({ status, retryAfter, body }: HttpReply): RpcOutcome {
  const reply = parseObject(body);
  const error = reply?.error ? readError(reply.error) : undefined;
  const isLimited =
    error && !isRevert(error) && (error.code === 429 || RATE_LIMIT.test(error.message));
  if (status === 429 || isLimited) {
    const retryAfterMs = parseRetryAfter(retryAfter);
    const wait = retryAfterMs ? `Wait ${Math.ceil(retryAfterMs / 1000)} s` : "Wait a moment";
    const advice = `${wait}, or use a node with a higher limit`;
    const problem = "is rate-limiting requests";
    return { problem, words: error?.message, advice, status, passing: true, retryAfterMs };
  }
  if (error) {
    const { message, ...refusal } = error;
    const fault = { problem: "answered with an error", words: message, refusal };
    const advice = ADVICE.find(([words]) => words.test(message))?.[1];
    return advice && !isRevert(error) ? { ...fault, advice } : fault;
  }
  if (status < 200 || status >= 300) return statusFault(status, body);
  if (reply && "result" in reply) {
    if (`${reply.id ?? LONE_ID}` === `${LONE_ID}`) return { result: reply.result };
    return { problem: "answered another request", advice: "Check it, or use another" };
  }

  const start = body.trimStart()[0];
  if (start === "<") return { problem: "sent HTML, not JSON-RPC", advice: CHECK_URL };
  if (!reply && (start === "{" || start === undefined)) return CUT_SHORT;
  return { problem: "sent something other than JSON-RPC", advice: CHECK_URL };
}

/** Then the words are a contract's, and say nothing about the node. */
function isRevert({ code, message }: RpcError): boolean {
  return code === 3 || /revert/i.test(message);
}

function statusFault(status: number, body: string): RpcFault {
  const isHtml = body.trimStart().startsWith("<");
  const problem = `answered HTTP ${status}${isHtml ? " with HTML" : ""}`;
  const fault = { problem, status, words: isHtml ? undefined : body };
  if (status < 400)
    return { problem, status, advice: "Redirects are not followed: give the final URL" };
  if (status === 401 || status === 403) return { ...fault, advice: "Check the key in its URL" };
  if (status < 500) return { ...fault, advice: CHECK_URL };
  return { ...fault, advice: "Try again, or use another", passing: true };
}

function parseObject(body: string): Record<string, unknown> | undefined {
  const value = parseJson(body);
  return isObject(value) ? value : undefined;
}

function readError(error: unknown): RpcError {
  const { code, message, data } = isObject(error) ? error : { code: 0, message: error, data: null };
  // Hardhat wraps revert data in an object; Nethermind puts a word before it.
  const inner = isObject(data) ? (data.data ?? data.message) : data;
  const txHash = isObject(data) ? String(data.txHash ?? data.transactionHash) : "";
  return {
    code: typeof code === "number" ? code : 0,
    message: typeof message === "string" ? message : "no message",
    data: typeof inner === "string" ? inner.replace(/^Reverted (?=0x)/, "") : undefined,
    txHash: /^0x[0-9a-f]{64}$/.test(txHash) ? (txHash as Hex) : undefined,
  };
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** `Retry-After` is a count of seconds or a date. */
export function parseRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const pause = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return pause > 0 ? pause : undefined;
}
