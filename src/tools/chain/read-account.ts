import { formatEther, formatTime } from "../../abi/format.js";
import { count } from "../../primitives/wording.js";
import { readAccountInput, readAccountOutput } from "../../schemas/chain/read-account.js";
import { defineTool, lazy } from "../tool.js";

export const readAccount = defineTool({
  name: "read_account",
  title: "Read an account",
  group: "chain",
  effect: "none",
  description:
    "Reads an address's ether balance, its nonce and whether it has code, with the chain's id and " +
    "the block's number and time.",
  input: readAccountInput,
  output: readAccountOutput,
  run: lazy(async () => (await import("../../actions/chain/read-account.js")).fetchAccountSummary),
  render({ address, balance, nonce, hasCode, codeSize, chainId, blockNumber, timestamp }) {
    return [
      `${address} has ${hasCode ? `${count(codeSize, "byte")} of code` : "no code"}`,
      `Balance ${balance} wei (${formatEther(BigInt(balance))}), nonce ${nonce}`,
      `Chain ${chainId}, block ${blockNumber}, time ${formatTime(BigInt(timestamp))}`,
    ].join("\n");
  },
});
