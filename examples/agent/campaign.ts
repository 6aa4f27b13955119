// A running campaign, seen through Echidna's MCP tools.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** The fields of `status` that Echidna and cupel both have. */
export type Status = {
  iterations: number;
  coverage_points: number;
  tests_failed: number;
  tests_total: number;
  time_since_last_coverage_sec: number;
};

/** A tool answered, and said no. */
export class Refusal extends Error {}

async function connect(url: string): Promise<Client> {
  const client = new Client({ name: "cupel-agent-example", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

async function ask(
  client: Client,
  name: string,
  args: Record<string, string> = {},
): Promise<string> {
  const { content, isError } = await client.callTool({ name, arguments: args });
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
  if (isError) throw new Refusal(text);
  return text;
}

function refusalText(error: unknown): string {
  if (error instanceof Refusal) return `Not available: ${error.message}`;
  throw error;
}

export class Campaign {
  readonly #client: Client;
  /** cupel serves its own tools below Echidna's. Echidna has nothing there. */
  readonly #cupel: Client | undefined;

  static async open(url: string): Promise<Campaign> {
    const client = await connect(url);
    const other = await connect(`${url.replace(/\/$/, "")}/cupel`).catch(() => undefined);
    const listed = await other?.listTools().catch(() => undefined);
    if (listed?.tools.some(({ name }) => name === "show_blockers"))
      return new Campaign(client, other);
    await other?.close();
    return new Campaign(client, undefined);
  }

  private constructor(client: Client, cupel: Client | undefined) {
    this.#client = client;
    this.#cupel = cupel;
  }

  /** Whether the server takes a sender, a value and a delay after a call. */
  get isCupel(): boolean {
    return this.#cupel !== undefined;
  }

  /** Only cupel says whether it is running, and what came of each injection. */
  async status(): Promise<Status & { running?: boolean; injections?: unknown }> {
    return JSON.parse(await ask(this.#client, "status"));
  }

  /** What a model needs to know, by title. */
  async evidence(): Promise<Record<string, string>> {
    const target = await ask(this.#client, "target");
    const contract = /^Contract: (.+)$/m.exec(target)?.[1]?.trim() ?? "";
    const coverage = await ask(this.#client, "show_coverage", { contract }).catch(refusalText);
    if (!this.#cupel) return { target, coverage };
    return {
      target,
      coverage,
      blockers: await ask(this.#cupel, "show_blockers").catch(refusalText),
    };
  }

  async clear(): Promise<void> {
    await ask(this.#client, "clear_fuzz_priorities");
  }

  async inject(transactions: string): Promise<void> {
    await ask(this.#client, "inject_fuzz_transactions", { transactions });
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#client.close(), this.#cupel?.close()]);
  }
}
