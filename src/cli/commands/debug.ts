import type { Command } from "commander";
import { parseNode } from "../flags.js";
import { lazyCommand } from "../lazy-command.js";

const SIMULATE_EXAMPLES = `
Examples:
  cupel simulate --rpc "$RPC_URL" --to 0xVault --function withdraw 5 --from 0xAlice
  cupel simulate --rpc base --to 0xToken --function "balanceOf(address) returns (uint256)" 0xAlice
  cupel simulate --contract Vault 100 --state-diff         a creation, on an empty chain

A list or a tuple is one argument, in JSON: '[1, 2]'. The exit code is 1 if it reverts.`;

const TRACE_EXAMPLES = `
Examples:
  cupel trace 0xHASH --rpc "$RPC_URL" --project ./protocol
  cupel trace 0xHASH --rpc mainnet --allow-explorer --state-diff

The exit code is 1 if it reverted, or if the replay does not match the receipt.`;

export function addDebugCommands(program: Command): void {
  const simulate = program
    .command("simulate")
    .description("run a transaction on a copy of a chain's state and explain it; nothing is sent")
    .argument("[args...]", "the function's or the constructor's arguments")
    .option("--to <address>", "the address to call; leave it out for a creation")
    .option("--data <hex>", "calldata, or init code")
    .option("--function <signature>", "in place of --data: a function's name or signature")
    .option("--contract <name>", "whose ABI to use; without --to, the contract to create")
    .option("--from <address>", "any sender; no key is needed")
    .option("--value <wei>", 'such as 1000 or "1.5 ether"')
    .option("--gas-limit <gas>", "default: the block's limit")
    .option("--gas-price <wei>", "default: 0")
    .option("--block <block>", "a number, a hash or a tag (default: latest)")
    .option("--state-overrides <json>", "by address: balance, nonce, code, storage")
    .option("--block-overrides <json>", "number, timestamp, coinbase, baseFee and more");
  withReportFlags(simulate)
    .addHelpText("after", SIMULATE_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/debug.js")).runSimulate));

  const trace = program
    .command("trace")
    .description("replay a mined transaction and explain it")
    .argument("<txHash>", "the transaction's hash");
  withReportFlags(trace)
    .addHelpText("after", TRACE_EXAMPLES)
    .action(lazyCommand(async () => (await import("../run/debug.js")).runTrace));
}

function withReportFlags(command: Command): Command {
  return command
    .option("--rpc <url|network>", "a node's URL, a network's name or a chain id", parseNode)
    .option("--project <dir>", "the project whose source explains it (default: here)")
    .option("--allow-explorer", "ask Sourcify and Etherscan about contracts on public networks")
    .option("--state-diff", "add storage changes by variable name")
    .option("--opcode-frames", "put SLOAD, SSTORE and LOG rows in the call tree")
    .option("--raw", "add each call's undecoded input and output")
    .option("--no-call-trace", "leave out the call tree")
    .option("--max-trace-nodes <rows>", "most rows of the call tree (default: 200)")
    .option("--max-trace-depth <depth>", "deepest row of the call tree (default: 12)")
    .option("--no-save", "do not keep it under .cupel/")
    .option("--html <file>", "also write a page, with the whole call tree")
    .option("--json", "print one JSON document");
}
