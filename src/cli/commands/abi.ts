import type { Command } from "commander";
import { collect } from "../flags.js";
import { lazyCommand } from "../lazy-command.js";

const SOURCE = "a file (JSON, an artifact or signatures), a contract of the project, or an address";

const INSPECT_EXAMPLES = `
Examples:
  cupel inspect out/Token.sol/Token.json
  cupel inspect 0x… --network base --json`;

const VALIDATE_EXAMPLES = `
Examples:
  cupel validate Token.json --strict`;

const GENERATE_EXAMPLES = `
Examples:
  cupel generate out/Token.sol/Token.json --address 0x… --network base
  cupel generate 0x… --network mainnet --read-only --output ./usdc-server`;

export function addAbiCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("<abi>", SOURCE)
      .option("--contract <name>", "one of several contracts in the file")
      .option(
        "--project <dir>",
        "the project that holds the contract (default for a contract's name: here)",
      )
      .option("-n, --network <network>", "a name or a chain id (default for an address: mainnet)")
      .option("--rpc, --rpc-url <url>", "the node to ask about an address (default: RPC_URL)")
      .option("--json", "print one JSON document");

  command("inspect", "list a contract's read, write and payable operations, events and errors")
    .addHelpText("after", INSPECT_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/abi.js")).runInspect));
  command("validate", "say what is wrong with an ABI, and where")
    .option("--strict", "fail on warnings too")
    .addHelpText("after", VALIDATE_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/abi.js")).runValidate));
  command("generate", "write a package that serves one contract's functions as MCP tools")
    .option("-o, --output <dir>", "the package's folder", "./mcp-server")
    .option("-a, --address <address>", "where the contract is (default: asked for at start-up)")
    .option("--name <name>", "the package's name (default: from the contract's)")
    .option("--read-only", "leave out every function that changes state")
    .option("--filter <patterns>", 'only these functions, such as "get*,!getOld"', collect)
    .option("--events", "serve events as resources (default)")
    .option("--no-events", "leave events out")
    .option("--simulate", "make write tools simulate unless told to send (default)")
    .option("--no-simulate", "make write tools send unless told to simulate")
    .option("-f, --force", "overwrite the package's files if they are there")
    .addHelpText("after", GENERATE_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/abi.js")).runGenerate));
}
