import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { CupelError } from "../../primitives/errors.js";
import { Node } from "../node.js";
import { Endpoint } from "../rpc/endpoint.js";
import { type Anvil, type AnvilOptions, startAnvil } from "./anvil.js";

/** How much later than a request's failure Anvil's exit may be noticed. */
const EXIT_DELAY_MS = 1_000;

/** One run of our own Anvil. */
export class EmbeddedAnvil {
  readonly node: Node;
  readonly endpoint: Endpoint;
  readonly #anvil: Anvil;
  #cause: string | undefined;
  #wasStopped = false;
  #wasEndReported = false;

  static async start(fork: AnvilOptions["fork"]): Promise<EmbeddedAnvil> {
    // Harnesses and unoptimised builds often pass the size limit; deploying one warns instead.
    const flags = ["--disable-code-size-limit", "--no-request-size-limit"];
    const anvil = await startAnvil({ host: await unguessableHost(), fork, flags });
    return new EmbeddedAnvil(anvil, fork);
  }

  private constructor(anvil: Anvil, fork: AnvilOptions["fork"]) {
    this.#anvil = anvil;
    this.endpoint = new Endpoint(anvil.url);
    void anvil.ended.then((cause) => {
      this.#cause = cause;
    });
    const explainExit = async (): Promise<CupelError | undefined> => {
      await Promise.race([anvil.ended, sleep(EXIT_DELAY_MS, undefined, { ref: false })]);
      return this.hasEnded ? this.reportEnd() : undefined;
    };
    const upstream = fork && new Endpoint(fork.url);
    this.node = new Node({ endpoint: this.endpoint, upstream, embedded: { explainExit } });
  }

  get pid(): number {
    return this.#anvil.pid;
  }

  get hasEnded(): boolean {
    return this.#cause !== undefined;
  }

  /** Whether a caller has been told of the end. Until then a new chain would pass for the old one. */
  get wasEndReported(): boolean {
    return this.#wasEndReported;
  }

  reportEnd(): CupelError {
    this.#wasEndReported = true;
    const message = this.#wasStopped
      ? "The embedded chain was replaced or closed while this call ran. Call again."
      : `The embedded Anvil died (${this.#cause}), and its contracts, balances and snapshots are lost. The next call starts a new chain: deploy again.`;
    return new CupelError("RPC_ERROR", message, { node: this.node.label, stateLost: true });
  }

  async stop(): Promise<void> {
    this.#wasStopped = true;
    await this.#anvil.stop();
  }
}

/**
 * CORS keeps web pages from Anvil's HTTP, but it takes a WebSocket from any origin, and a page can
 * try every port of 127.0.0.1. It cannot try every address of 127.0.0.0/8. macOS has only the one.
 */
async function unguessableHost(): Promise<string> {
  const host = `127.${randomInt(1, 255)}.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  return new Promise((resolve) => {
    const probe = createServer().on("error", () => resolve("127.0.0.1"));
    probe.listen(0, host, () => probe.close(() => resolve(host)));
  });
}
