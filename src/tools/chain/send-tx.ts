import { formatReturned } from "../../abi/format.js";
import { minedLines } from "../../report/chain/mined.js";
import { sendTxInput, sendTxOutput } from "../../schemas/chain/send-tx.js";
import { defineTool, lazy } from "../tool.js";

export const sendTx = defineTool({
  name: "send_tx",
  title: "Send a transaction",
  group: "chain",
  effect: "destructive",
  description:
    "Sends a transaction, waits for it to be mined, and gives its receipt with events, return value " +
    "and revert reason decoded. Give function and args, or raw data; neither for a plain payment. " +
    'A revert is a result with status "reverted". A development node needs no key; a real network ' +
    "is refused unless the server allows broadcasts. To read, or to try without changing anything, " +
    "use simulate_tx; to deploy the project's contracts, deploy_contract.",
  input: sendTxInput,
  output: sendTxOutput,
  run: lazy(async () => (await import("../../actions/chain/send-tx.js")).sendAndDecode),
  render(output) {
    const { status, to, contractAddress, revertReason, result, decoded } = output;
    let headline = to ? `Success: sent to ${to}.` : `Success: deployed at ${contractAddress}.`;
    if (status === "reverted") headline = `Reverted: ${revertReason ?? output.revertData}`;
    const returned = result ? [`Returned ${formatReturned(decoded, result)}`] : [];
    return [headline, ...returned, ...minedLines(output)].join("\n");
  },
});
