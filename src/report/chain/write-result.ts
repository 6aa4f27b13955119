import { formatEther, formatReturned } from "../../abi/format.js";
import { amountLines } from "../../contract-tools/amounts.js";
import { logText } from "../../debug/simulation.js";
import type { WriteResult } from "../../schemas/contract/results.js";
import { firstRows, noteLines, titled, warningLines } from "../sections.js";

const MAX_ROWS = 40;

export function renderWrite(outcome: WriteResult): string {
  const { warnings = [], notes = [], sent, gasUsed, gasPrice, cost, decoded, result } = outcome;
  const events = outcome.logs.map((log) => `${logText(log)} at ${log.address}`);
  const changes = outcome.balanceChanges.map(balanceLine);
  const price = `${formatEther(BigInt(cost))} at ${gasPrice} wei per gas`;
  return [
    ...warningLines(warnings),
    headline(outcome),
    `${outcome.call} from ${outcome.from}`,
    ...(result && result !== "0x" ? [`Returns ${formatReturned(decoded, result)}`] : []),
    ...amountLines(outcome.amounts),
    `Gas: ${gasUsed}, which ${sent ? "cost" : "would cost about"} ${price}.`,
    ...titled("Events", firstRows(events, MAX_ROWS)),
    ...titled("Balance changes, without gas", firstRows(changes, MAX_ROWS)),
    ...noteLines(notes),
  ].join("\n");
}

function headline(outcome: WriteResult): string {
  const { sent, succeeded, reverted, revertReason, txHash, blockNumber } = outcome;
  const failure = reverted
    ? `reverts: ${revertReason}`
    : "returns false, which is how a token says that it failed.";
  if (!sent && !succeeded) return `Not sent. In simulation it ${failure}`;
  if (!sent) return "Simulated only: it would succeed. Nothing was sent; simulate: false sends it.";
  const mined = `Sent as ${txHash} and mined in block ${blockNumber}`;
  return succeeded ? `${mined}: success.` : `${mined}, but there it ${failure}`;
}

function balanceLine(entry: WriteResult["balanceChanges"][number]): string {
  const { account, token, tokenId, symbol, change, formatted } = entry;
  const sign = change.startsWith("-") ? "" : "+";
  if (!token) return `${account}: ${sign}${change} wei (${formatted} ether)`;
  const whole = formatted ? ` (${formatted} ${symbol ?? "tokens"})` : "";
  const which = tokenId === undefined ? "" : ` of token ${tokenId}`;
  return `${account}: ${sign}${change}${whole}${which} of ${token}`;
}
