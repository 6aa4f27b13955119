import { PassThrough } from "node:stream";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const GRACE_MS = 5000;

/**
 * The SDK's transport drops whatever is unanswered when stdin ends. This one first gives those
 * requests a moment, so that `echo REQUEST | cupel serve` gets its reply.
 */
export class PatientStdio extends StdioServerTransport {
  readonly #input: PassThrough;
  readonly #unanswered = new Set<RequestId>();
  #inputHasEnded = false;

  constructor() {
    const input = new PassThrough();
    super(input);
    this.#input = input;
  }

  override async start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ("method" in message && "id" in message) this.#unanswered.add(message.id);
      if ("method" in message && message.method === "notifications/cancelled") {
        this.#unanswered.delete(message.params?.requestId as RequestId);
      }
      deliver?.(message);
    };
    await super.start();
    process.stdin.pipe(this.#input, { end: false });
    process.stdin.once("end", () => this.#windDown()).once("error", () => this.#windDown());
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (!("method" in message)) this.#unanswered.delete(message.id as RequestId);
    this.#endIfDone();
  }

  override async close(): Promise<void> {
    process.stdin.unpipe(this.#input).pause();
    await super.close();
  }

  #windDown(): void {
    setTimeout(() => this.#input.end(), GRACE_MS).unref();
    // By then the last lines have been read.
    setImmediate(() => {
      this.#inputHasEnded = true;
      this.#endIfDone();
    });
  }

  #endIfDone(): void {
    if (this.#inputHasEnded && this.#unanswered.size === 0) this.#input.end();
  }
}
