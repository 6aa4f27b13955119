import { Command } from "commander";
import type { ServerOptions } from "../mcp/options.js";
import { environment } from "../primitives/environment.js";
import { type ServeFlags, serve } from "./commands/serve.js";
import { EXIT } from "./exit-codes.js";
import { parsePort } from "./flags.js";

/** What a generated package runs: `cupel serve` for its contract, with the few flags that fit. */
export async function serveContract(options: ServerOptions & { abi: string }): Promise<void> {
  const flags = new Command(options.name)
    .description(
      "An MCP server for one contract. It reads RPC_URL, PRIVATE_KEY and CONTRACT_ADDRESS.",
    )
    .option("--address <address>", "where the contract is")
    .option("--network <network>", "its network's name or chain id")
    .option("--rpc <url>", "the node, in place of RPC_URL")
    .option("--http <port>", "serve http://127.0.0.1:PORT/mcp in place of stdio", parsePort)
    .option("--read-only", "leave out the tools that change state")
    .option("--allow-broadcast", "let transactions reach a real network")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.allHolds : EXIT.notDone))
    .parse()
    .opts<ServeFlags>();
  const address = environment.contractAddress() ?? options.address;
  // Without `rpc`, the server reads RPC_URL itself.
  const rpc = environment.contractRpcUrl() ? undefined : options.rpc;
  await serve({ ...options, address, rpc, ...flags });
}
