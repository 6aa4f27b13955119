import type { Transport } from "@modelcontextprotocol/server";
import { createAbiSession } from "../contract-tools/sources/source-kind.js";
import { Session } from "../session/session.js";
import { resolveServerOptions, type ServerOptions } from "./options.js";
import type { ServedTools } from "./protocol.js";
import type { Toolbox } from "./toolbox.js";

export type CupelServer = {
  /** Serves one client on an MCP transport, stdio by default. The server ends with that client. */
  connect(transport?: Transport): Promise<void>;
  /** Serves Streamable HTTP on a loopback port (0 for any free one) and gives the URL. */
  listen(port: number): Promise<string>;
  /** Stops serving, and ends every process and thread that the tools started. */
  close(): Promise<void>;
  /** Settles once the server has ended. */
  closed: Promise<void>;
};

/**
 * Makes the MCP server that `cupel serve` runs. Nothing loads until it is needed.
 *
 * @example
 * const server = createServer({ project: "./protocol", readOnly: true });
 * const url = await server.listen(0);
 * await server.close();
 */
export function createServer(options: ServerOptions = {}): CupelServer {
  const settings = resolveServerOptions(options);
  const { contract } = settings;
  const session = contract
    ? createAbiSession(contract.source, settings.session, options.project !== undefined)
    : new Session(settings.session);
  const transports: { close(): Promise<void> }[] = [];

  let loading: Promise<Toolbox> | undefined;
  function toolbox(): Promise<Toolbox> {
    loading ??= import("./toolbox.js").then(({ Toolbox }) => new Toolbox(session, settings));
    return loading;
  }

  const offer: ServedTools = {
    toolbox,
    name: options.name,
    subject: contract ? "contract" : "project",
    hasPrompts: !contract && !settings.profile,
  };

  // A contract that is served alone loads before any client comes, so a bad ABI shows at start-up.
  let preparing: Promise<void> | undefined;
  async function loadContract(): Promise<void> {
    if (!contract) return;
    const { serveAlone } = await import("../actions/contract/serve-alone.js");
    const { defineFunctionTool } = await import("../tools/contract/function-tool.js");
    for (const note of await serveAlone(session, contract, defineFunctionTool))
      process.stderr.write(`cupel: ${note}\n`);
  }
  function prepare(): Promise<void> {
    preparing ??= loadContract();
    return preparing;
  }

  let beginClosing: () => void;
  const closed = new Promise<void>((resolve) => {
    beginClosing = resolve;
  }).then(async () => {
    await Promise.allSettled(transports.map((one) => one.close()));
    await session.close();
  });
  function close(): Promise<void> {
    beginClosing();
    return closed;
  }

  async function connect(given?: Transport): Promise<void> {
    await prepare();
    const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
    const { protocolServer } = await import("./protocol.js");
    const { Stdio } = await import("./stdio.js");
    const transport: Transport = given ?? new Stdio();
    transports.push(serveStdio(() => protocolServer(offer), { transport }));
    const endConnection = transport.onclose;
    transport.onclose = () => {
      endConnection?.();
      beginClosing();
    };
  }

  async function listen(port: number): Promise<string> {
    await prepare();
    const http = await import("./http.js");
    const listener = await http.listen({ "/mcp": offer }, port, contract ? undefined : session);
    transports.push(listener);
    return listener.url;
  }

  return { connect, listen, close, closed };
}
