import type { Command } from "commander";
import type { ServerOptions } from "../../mcp/options.js";
import type { CupelServer } from "../../mcp/server.js";
import { CupelError, toFailure } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { TOOL_GROUPS } from "../../schemas/tool.js";
import { EXIT } from "../exit-codes.js";
import { collect, parsePort } from "../flags.js";
import { log } from "../output.js";

const SHUTDOWN_MS = 5000;

const EXAMPLES = `
Examples:
  cupel serve --project ./protocol             over stdio, with a local chain of its own
  cupel serve --http 8080 --fork mainnet       over HTTP, on a fork of MAINNET_RPC_URL
  cupel serve --rpc "$RPC_URL" --read-only     look at a live chain and change nothing
  cupel serve --tools source,debug             fewer tools for the model to choose from
  cupel serve --abi Token.json --address 0x…   one contract's functions as tools, on RPC_URL`;

export type ServeFlags = ServerOptions & { http?: number };

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("run the MCP server, over stdio or Streamable HTTP")
    .option("--project <dir>", "the project's folder, or one Solidity file (default: here)")
    .option("--http <port>", "serve http://127.0.0.1:PORT/mcp; 0 picks a free port", parsePort)
    .option("--rpc <url>", "the node to use, in place of the embedded Anvil")
    .option("--fork <url|network>", "start the embedded Anvil as a fork")
    .option("--tools <groups>", `serve only some of: ${TOOL_GROUPS.join(",")}`, addGroups)
    .option("--compat <name>", "stand in for another server: anvil-tools or tenderly")
    .option("--read-only", "leave out the tools that change a chain")
    .option("--allow-broadcast", "let transactions reach a real network")
    .option("--allow-scripts", "let tools run verification files, which are programs")
    .option("--allow-explorer", "ask Sourcify and Etherscan about contracts on public networks")
    .optionsGroup("To serve one contract alone:")
    .option("-a, --address <address>", "where the contract is")
    .option("--abi <abi>", "a file or a contract of the project (default: looked up by address)")
    .option("--contract <name>", "one of several contracts in that file")
    .option("-n, --network <network>", "its network's name or chain id; the node is RPC_URL")
    .option("--filter <patterns>", 'only these functions, such as "get*,!getOld"', collect)
    .option("--no-events", "leave out its events")
    .option("--no-simulate", "make write tools send unless told to simulate")
    .option("--name <name>", "what the server calls itself")
    .addHelpText("after", EXAMPLES)
    .action(serve);
}

function addGroups(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

export async function serve({ http, ...options }: ServeFlags): Promise<void> {
  const { createServer } = await import("../../mcp/server.js");
  let server: CupelServer | undefined;
  try {
    server = createServer(options);
    superviseProcess(server);
    if (http !== undefined) {
      log(`listening on ${await server.listen(http)}`);
      return;
    }
    // Over stdio, stdout belongs to the protocol, whatever a dependency wants to print.
    globalThis.console = new console.Console(process.stderr);
    await server.connect();
    if (process.stdin.isTTY) log("waiting for an MCP client on stdin. Ctrl-C ends the server.");
  } catch (error) {
    if (!(error instanceof CupelError)) throw error;
    log(error.message);
    process.exitCode = EXIT.badServerConfig;
    await server?.close();
  }
}

/** The process ends with the server or on a signal, and for no other reason. */
function superviseProcess(server: CupelServer): void {
  process.removeAllListeners("uncaughtException");
  process.on("uncaughtException", (error) => log(sanitize(toFailure(error).message, 1000)));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      void server.close();
      setTimeout(() => process.exit(), SHUTDOWN_MS);
    });
  }
  // The empty write waits for the replies that are still in the pipe.
  void server.closed.then(() => {
    setTimeout(() => process.exit(), SHUTDOWN_MS);
    process.stdout.write("", () => process.exit());
  });
}
