import { z } from "zod";
import { formatEther, formatReturned } from "../abi/format.js";
import { amountLines, amountsField } from "../contract-tools/amounts.js";
import { firstRows, noteLines, titled, warningLines } from "../report/sections.js";
import { logText } from "../report/simulation.js";

const MAX_ROWS = 40;

const balanceChange = z.object({
  account: z.string(),
  kind: z.string(),
  token: z.string().optional(),
  tokenId: z.string().optional(),
  symbol: z.string().optional(),
  change: z.string(),
  formatted: z.string().optional(),
});

const log = z.object({
  address: z.string(),
  topics: z.array(z.string()),
  data: z.string(),
  decoded: z.looseObject({ text: z.string() }).optional(),
});

/** Every write tool repeats this schema, so its fields are described in the docs and not here. */
export const writeResult = z.object({
  warnings: z.array(z.string()).optional(),
  sent: z.boolean(),
  succeeded: z.boolean(),
  reverted: z.boolean(),
  call: z.string(),
  from: z.string(),
  txHash: z.string().optional(),
  blockNumber: z.string(),
  gasUsed: z.string(),
  gasPrice: z.string(),
  cost: z.string(),
  decoded: z.unknown().optional(),
  result: z.string().optional(),
  amounts: amountsField,
  revertReason: z.string().optional(),
  revertData: z.string().optional(),
  logs: z.array(log),
  balanceChanges: z.array(balanceChange),
  notes: z.array(z.string()).optional(),
});

export type WriteResult = z.output<typeof writeResult>;

export function renderWrite(outcome: WriteResult): string {
  const { warnings = [], notes = [], sent, gasUsed, gasPrice, cost, decoded, result } = outcome;
  const events = outcome.logs.map((log) => `${logText(log)} at ${log.address}`);
  const price = `${formatEther(BigInt(cost))} at ${gasPrice} wei per gas`;
  return [
    ...warningLines(warnings),
    headline(outcome),
    `${outcome.call} from ${outcome.from}`,
    ...(result && result !== "0x" ? [`Returns ${formatReturned(decoded, result)}`] : []),
    ...amountLines(outcome.amounts),
    `Gas: ${gasUsed}, which ${sent ? "cost" : "would cost about"} ${price}.`,
    ...titled("Events", firstRows(events, MAX_ROWS)),
    ...titled(
      "Balance changes, without gas",
      firstRows(outcome.balanceChanges.map(balanceLine), MAX_ROWS),
    ),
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

function balanceLine(entry: z.output<typeof balanceChange>): string {
  const { account, token, tokenId, symbol, change, formatted } = entry;
  const sign = change.startsWith("-") ? "" : "+";
  if (!token) return `${account}: ${sign}${change} wei (${formatted} ether)`;
  const whole = formatted ? ` (${formatted} ${symbol ?? "tokens"})` : "";
  const which = tokenId === undefined ? "" : ` of token ${tokenId}`;
  return `${account}: ${sign}${change}${whole}${which} of ${token}`;
}
