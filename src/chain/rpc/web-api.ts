import { setTimeout as sleep } from "node:timers/promises";
import { CupelError, type ErrorCode, getErrorMessage } from "../../primitives/errors.js";
import { parseJson } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { Endpoint } from "./endpoint.js";
import { type HttpReply, send } from "./http.js";
import { parseRetryAfter } from "./reply.js";

const BACKOFF_MS = [400, 1_200, 2_500];
const LONGEST_RETRY_AFTER_MS = 10_000;

/** A JSON service other than a node: an explorer, or Tenderly. */
export type Service = {
  name: string;
  errorCode: ErrorCode;
  /** Appears in no message, whatever the service echoes. */
  key?: string;
  headers?: Record<string, string>;
  timeoutMs: number;
  adviceWhenSlow?: string;
  /** For a service that reports its rate limit under HTTP 200. */
  isRateLimit?(json: unknown): boolean;
};

/** `json` is absent when the body is not JSON. */
export type WebReply = { status: number; json: unknown };

/** A GET, or with a body a POST that is safe to repeat. A rate limit or server error is waited out. */
export async function fetchFromService(
  service: Service,
  url: string,
  body: unknown,
  task: Task = {},
): Promise<WebReply> {
  const pauses = [...BACKOFF_MS];
  for (;;) {
    const { status, retryAfter, body: text } = await attempt(service, url, body, task);
    const json = parseJson(text);
    const isLimited = status === 429 || service.isRateLimit?.(json) === true;
    if (!isLimited && status < 500 && status !== 408) return { status, json };
    const pause = pauses.shift();
    const asked = parseRetryAfter(retryAfter) ?? 0;
    if (pause === undefined || asked > LONGEST_RETRY_AFTER_MS) {
      if (!isLimited) return { status, json };
      const wait = asked > 0 ? `${Math.ceil(asked / 1000)} s` : "a moment";
      const problem = `is rate-limiting requests (HTTP ${status})`;
      throw serviceError(service, problem, `Wait ${wait} and try again`);
    }
    if (asked > 2_000) pauses.length = 0;
    task.progress?.(`Waiting to ask ${service.name} again`);
    await sleep(Math.max(pause, asked), undefined, { signal: task.signal });
  }
}

/** `problem` may hold the service's own words: it is sanitized here. */
export function serviceError(service: Service, problem: string, advice: string): CupelError {
  const line = sanitize(problem, Number.POSITIVE_INFINITY);
  const safe = Endpoint.quote(service.key ? line.replaceAll(service.key, "[hidden]") : line);
  const message = `${service.name} ${safe.replace(/\.$/, "")}. ${advice}.`;
  return new CupelError(service.errorCode, message);
}

async function attempt(
  service: Service,
  url: string,
  body: unknown,
  task: Task,
): Promise<HttpReply> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), service.timeoutMs);
  try {
    return await send(new Endpoint(url), body === undefined ? undefined : JSON.stringify(body), {
      signal: AbortSignal.any([late.signal, ...(task.signal ? [task.signal] : [])]),
      reuseConnection: false,
      headers: service.headers,
      onData: () => {},
    });
  } catch (error) {
    task.signal?.throwIfAborted();
    const cause = (error as NodeJS.ErrnoException).code ?? getErrorMessage(error);
    const problem = late.signal.aborted
      ? `did not answer within ${service.timeoutMs} ms`
      : `could not be reached (${cause})`;
    const advice = late.signal.aborted ? service.adviceWhenSlow : undefined;
    throw serviceError(service, problem, advice ?? "Check the network, and try again");
  } finally {
    clearTimeout(timer);
  }
}
