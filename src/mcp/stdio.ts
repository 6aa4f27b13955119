import type { JSONRPCMessage, RequestId, Transport } from "@modelcontextprotocol/server";
import { type InputLine, Lines } from "./lines.js";
import { MAX_MESSAGE_BYTES, readMessages } from "./messages.js";

const GRACE_MS = 5000;

/** The replies to one line, which go out together. */
type PendingLine = { isBatch: boolean; replies: object[]; open: number };

/**
 * JSON-RPC on stdin and stdout. The SDK's transport is silent on a bad request or a batch, ends on
 * a long line, and drops what is unanswered when stdin ends. This one gives those requests a
 * moment, so that `echo REQUEST | cupel serve` gets its reply.
 */
export class Stdio implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  readonly #lines = new Lines(MAX_MESSAGE_BYTES);
  readonly #unanswered = new Map<RequestId, PendingLine>();
  #state: "open" | "ending" | "closed" = "open";

  async start(): Promise<void> {
    process.stdin.on("data", this.#read).once("end", this.#endInput).on("error", this.#endInput);
    process.stdout.on("error", () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const wasAwaited = !("method" in message) && this.#settle(message.id, message);
    if (!wasAwaited) this.#write(message);
  }

  async close(): Promise<void> {
    if (this.#state === "closed") return;
    this.#state = "closed";
    process.stdin.off("data", this.#read).pause();
    this.onclose?.();
  }

  readonly #read = (chunk: Buffer | string): void => {
    for (const line of this.#lines.add(Buffer.from(chunk))) this.#receive(line);
  };

  #receive(line: InputLine): void {
    const { isBatch, messages, refusals } = readMessages(line);
    const pending: PendingLine = { isBatch, replies: refusals, open: 1 };
    for (const message of messages) {
      const { id, method, params } = message as Partial<
        Extract<JSONRPCMessage, { method: string; id: RequestId }>
      >;
      if (method === "notifications/cancelled") this.#settle(params?.requestId as RequestId);
      // A subscription is answered only when it ends.
      const isRequest = method !== undefined && method !== "subscriptions/listen";
      if (isRequest && id !== undefined && !this.#unanswered.has(id)) {
        this.#unanswered.set(id, pending);
        pending.open++;
      }
      this.onmessage?.(message);
    }
    this.#countDown(pending);
  }

  /** A request that is cancelled gets no reply. Says whether one was waiting. */
  #settle(id: RequestId | undefined, reply?: JSONRPCMessage): boolean {
    const pending = id === undefined ? undefined : this.#unanswered.get(id);
    if (id === undefined || !pending) return false;
    this.#unanswered.delete(id);
    if (reply) pending.replies.push(reply);
    this.#countDown(pending);
    this.#endIfDone();
    return true;
  }

  #countDown(pending: PendingLine): void {
    const [first] = pending.replies;
    if (--pending.open === 0 && first) this.#write(pending.isBatch ? pending.replies : first);
  }

  #write(json: object): void {
    if (this.#state !== "closed") process.stdout.write(`${JSON.stringify(json)}\n`);
  }

  readonly #endInput = (): void => {
    if (this.#state !== "open") return;
    this.#receive(this.#lines.take());
    this.#state = "ending";
    setTimeout(() => void this.close(), GRACE_MS).unref();
    this.#endIfDone();
  };

  #endIfDone(): void {
    if (this.#state === "ending" && this.#unanswered.size === 0) void this.close();
  }
}
