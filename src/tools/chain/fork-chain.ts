import { noteLines } from "../../report/sections.js";
import { forkChainInput, forkChainOutput } from "../../schemas/chain/fork-chain.js";
import { defineTool, lazy } from "../tool.js";

export const forkChain = defineTool({
  name: "fork_chain",
  title: "Fork a chain",
  group: "chain",
  effect: "destructive",
  description:
    "Replaces the local chain with a copy of another at one block. Every tool that is given no rpc " +
    "then works on the copy, with funded test accounts and no keys; nothing reaches the real " +
    "network. What was deployed or snapshotted locally is lost. Give url or network.",
  input: forkChainInput,
  output: forkChainOutput,
  run: lazy(async () => (await import("../../actions/chain/fork-chain.js")).forkLocalChain),
  render({ source, rpc, chainId, blockNumber, blockHash, timestamp, notes = [] }) {
    return [
      `Forked chain ${chainId} from ${source} at block ${blockNumber} (${blockHash}), time ${timestamp}.`,
      `The copy runs at ${rpc}.`,
      ...noteLines(notes),
    ].join("\n");
  },
});
