import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { describe } from "vitest";
import { cliCommand, startCli } from "./cli.js";
import { scratch } from "./scratch.js";

export const TRANSPORTS = ["stdio", "http"] as const;
export type TransportName = (typeof TRANSPORTS)[number];
export type Connection = Awaited<ReturnType<typeof connect>>;

// biome-ignore lint/suspicious/noExplicitAny: tests look into results freely
type Json = any;

type ConnectOptions = {
  project: string;
  transport?: TransportName;
  flags?: string[];
  env?: Record<string, string>;
  /** A command that runs the server, over stdio. */
  launcher?: string[];
  /** A protocol revision from 2026 on. Without one, the client opens with `initialize`. */
  revision?: string;
};

const ajv = new AjvJsonSchemaValidator();

/** The client's own validator. Left alone, it would compile the schema of every tool at once. */
const jsonSchemaValidator = {
  getValidator(schema: object) {
    let validate: ReturnType<typeof ajv.getValidator>;
    return (value: unknown) => {
      validate ??= ajv.getValidator(schema);
      return validate(value);
    };
  },
};

/** Declares a suite once for each transport. */
export function eachTransport(title: string, suite: (transport: TransportName) => void) {
  for (const transport of TRANSPORTS)
    describe(`${title} over ${transport}`, () => suite(transport));
}

/** Starts the built `cupel serve`, with its working files in a temporary folder, and connects. */
export async function connect(options: ConnectOptions) {
  const { project, transport = "stdio", flags = [], launcher = [], revision } = options;
  const env = { CUPEL_HOME: scratch(), ...options.env };
  const args = ["serve", "--project", project, ...flags];
  const server =
    transport === "http" ? await overHttp(args, env) : overStdio(cliCommand(args, launcher), env);

  const client = new Client(
    { name: "cupel-tests", version: "0" },
    { jsonSchemaValidator, ...(revision && { versionNegotiation: { mode: { pin: revision } } }) },
  );
  await client.connect(server.transport);
  // With the list in hand, the client checks each result against its tool's output schema.
  await client.listTools();

  async function ask(name: string, args: object, expectFailure: boolean) {
    const result = await client.callTool({ name, arguments: { ...args } }, { timeout: 120_000 });
    const text = result.content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    if (Boolean(result.isError) !== expectFailure) {
      throw new Error(`${name} ${expectFailure ? "should have failed" : "failed"}: ${text}`);
    }
    return { text, structured: result.structuredContent as Json };
  }

  return {
    client,
    url: server.url,
    pid: server.pid(),
    stderr: server.stderr,
    /** The structured result. Throws when the tool fails. */
    call: async (name: string, args: object = {}) => (await ask(name, args, false)).structured,
    /** The result's text. Throws when the tool fails. */
    text: async (name: string, args: object = {}) => (await ask(name, args, false)).text,
    /** The failure's JSON. Throws when the tool succeeds. */
    fail: async (name: string, args: object = {}) => JSON.parse((await ask(name, args, true)).text),
    async close() {
      await client.close();
      await server.stop();
    },
  };
}

function overStdio([command, ...args]: string[], env: Record<string, string>) {
  const transport = new StdioClientTransport({
    command,
    args,
    env: { ...process.env, ...env },
    stderr: "pipe",
  });
  let log = "";
  transport.stderr?.on("data", (chunk) => {
    log += chunk;
  });
  const pid = () => transport.pid as number;
  return { transport, url: undefined, pid, stderr: () => log, stop: async () => {} };
}

async function overHttp(args: string[], env: Record<string, string>) {
  const { child, output, says, kill } = startCli([...args, "--http", "0"], { cwd: ".", env });
  const [, url] = await says(/listening on (\S+)\n/);
  return {
    transport: new StreamableHTTPClientTransport(new URL(url)),
    url,
    pid: () => child.pid as number,
    stderr: () => output.stderr,
    stop: () => kill("SIGTERM"),
  };
}
