import { formatTime } from "../../abi/format.js";
import { noteLines } from "../../report/sections.js";
import { setStateInput, setStateOutput } from "../../schemas/chain/set-state.js";
import { defineTool, lazy } from "../tool.js";

export const setState = defineTool({
  name: "set_state",
  title: "Set chain state",
  group: "chain",
  effect: "destructive",
  description:
    "Changes a development chain without a transaction: an address's ether or ERC-20 balance, " +
    "nonce, code or storage, and the chain's time or block number. Give any mix; if one part is " +
    "invalid, nothing changes.",
  input: setStateInput,
  output: setStateOutput,
  run: lazy(async () => (await import("../../actions/chain/set-state.js")).changeState),
  render({ address, changes, blockNumber, timestamp, notes = [] }) {
    return [
      address ? `Set for ${address}:` : "Set:",
      ...changes.map(({ what, before, after }) => `  ${what}: ${before} → ${after}`),
      `The chain is at block ${blockNumber}, time ${formatTime(BigInt(timestamp))}.`,
      ...noteLines(notes),
    ].join("\n");
  },
});
