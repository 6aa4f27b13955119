import type { Command } from "commander";
import { parseNode } from "../flags.js";
import { lazyCommand } from "../lazy-command.js";

const EXAMPLES = `
Examples:
  cupel deploy Vault                            on a new chain, which runs until Ctrl-C
  cupel deploy Token Gold 18 --rpc "$RPC_URL"   on that chain, or another development node

It prints the URL to give as --rpc to storage, scaffold, verify, simulate and trace.
A list or a tuple is one argument, in JSON: '[1, 2]'. The exit code is 1 if it reverts.`;

export function addDeployCommand(program: Command): void {
  program
    .command("deploy")
    .description("deploy a contract on a local chain, for the other commands to look at")
    .argument("<contract>", "Name or path/File.sol:Name")
    .argument("[args...]", "the constructor's arguments")
    .option("--project <dir>", "the project that has its source", ".")
    .option(
      "--rpc <url>",
      "a development node (default: start a chain and keep it running)",
      parseNode,
    )
    .option("--value <wei>", 'such as 1000 or "1.5 ether"')
    .option("--json", "print one JSON document")
    .addHelpText("after", EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/deploy.js")).runDeploy));
}
