import type { Command } from "commander";
import { parseNode } from "../flags.js";
import { lazyCommand } from "../lazy-command.js";

const RPC = "the node: a URL, or a network's name";

const LOCAL_CHAIN = "For a local chain to look at, see cupel deploy --help.";

const STORAGE_EXAMPLES = `
Examples:
  cupel storage 0x… --rpc mainnet --project ./protocol

${LOCAL_CHAIN}`;

const SCAFFOLD_EXAMPLES = `
Examples:
  cupel scaffold 0x… --rpc mainnet --output vault.verify.ts

${LOCAL_CHAIN}`;

const VERIFY_EXAMPLES = `
Examples:
  cupel verify vault.verify.ts --rpc "$RPC_URL"
  cupel verify vault.verify.ts --block latest`;

const UPGRADE_EXAMPLES = `
Examples:
  cupel check-upgrade VaultV1 VaultV2
  cupel check-upgrade 0x… VaultV2 --rpc mainnet`;

function onDeployment(command: Command): Command {
  return command
    .argument("<address>", "the contract, or its proxy")
    .option("--rpc <url>", `${RPC} (default: http://127.0.0.1:8545)`, parseNode)
    .option("--project <dir>", "the project that has its source", ".")
    .option("--contract <name>", "which contract it is, if its code is not recognised")
    .option("--block <block>", "a block's number, hash or tag (default: latest)")
    .option("--json", "print one JSON document");
}

export function addVerifyCommands(program: Command): void {
  onDeployment(program.command("storage"))
    .description("list all of a contract's storage by name, proved to be complete")
    .addHelpText("after", STORAGE_EXAMPLES)
    .option("--html <file>", "also write a page")
    .action(lazyCommand(async () => (await import("../run/verify.js")).printStorage));
  onDeployment(program.command("scaffold"))
    .description("write a verification file for a deployment as it is now")
    .option("--output <file>", "the new file (default: print it)")
    .addHelpText("after", SCAFFOLD_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/verify.js")).writeScaffold));
  program
    .command("verify")
    .description("run verification files: TypeScript programs that call validateEVM")
    .argument("<files...>", "verification files, such as those that cupel scaffold writes")
    .addHelpText("after", VERIFY_EXAMPLES)
    .option(
      "--rpc <url>",
      `${RPC} (default: <CHAIN>_RPC_URL, else the chain's public node)`,
      parseNode,
    )
    .option("--block <block>", "a block's number, hash or tag, in place of the file's")
    .option("--html <file>", "also write a page")
    .option("--junit <file>", "also write each check as JUnit XML")
    .option("--sarif <file>", "also write the findings as SARIF")
    .option("--json", "print one JSON document")
    .action(lazyCommand(async () => (await import("../run/verify.js")).verifyFiles));
  program
    .command("check-upgrade")
    .description("compare the storage layouts of two versions of a contract")
    .argument("<old>", "a contract's name, a .json artifact or an address")
    .argument("<new>", "likewise")
    .addHelpText("after", UPGRADE_EXAMPLES)
    .option("--project <dir>", "the project that has their source", ".")
    .option("--rpc <url>", `${RPC} (default: http://127.0.0.1:8545)`, parseNode)
    .option("--allow-renames", "accept a variable that only changes its name")
    .option("--json", "print one JSON document")
    .action(lazyCommand(async () => (await import("../run/verify.js")).compareVersions));
}
