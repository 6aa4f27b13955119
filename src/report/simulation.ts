import { formatJson, formatReturned } from "../abi/format.js";
import {
  asksForMore,
  DEFAULT_CONTROLS,
  type InnerCall,
  logText,
  type OutputControls,
  type Simulation,
  type StackEntry,
  type StateChange,
} from "../debug/simulation.js";
import type { Hex } from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";
import { type Namer, netChangeLines, transferLine } from "./assets.js";
import { renderCallTree } from "./call-tree.js";
import { TO_SEE_ALL } from "./fit-rows.js";
import { joinSections, noteLines, titled, warningLines } from "./sections.js";
import { shortRows } from "./short-rows.js";
import { tokensIn, tokensInAll, within } from "./tokens.js";

/** The most that a report takes, unless the output controls ask for more than their defaults. */
export const MAX_TOKENS = 5_800;
const MAX_ROWS = 40;
const LONG_PATH = 32;
const CALL_TOKENS = 190;

export function getTokenBudget(controls: OutputControls = DEFAULT_CONTROLS): number {
  return asksForMore(controls) ? Number.POSITIVE_INFINITY : MAX_TOKENS;
}

/** Doubts first, then the outcome, then the detail. */
export function renderSimulation(simulation: Simulation, budget: number): string {
  const { warnings = [], notes = [], stack, logs, transfers, stateDiff } = simulation;
  const name = getNamer(simulation.contracts);
  const events = logs.map((log) => `${name(log.address)}: ${logText(log)}`);
  const changes = stateDiff?.map((change) => changeLine(change, name));
  const contracts = Object.entries(simulation.contracts).map(([at, label]) => `${label} ${at}`);
  // One transfer is its own sum.
  const net = transfers.length > 1 ? netChangeLines(simulation.netChanges ?? [], name) : [];
  const inner = (simulation.innerCalls ?? []).map((call) => innerLine(call, name));
  const moves = transfers.map((transfer) => transferLine(transfer, name));

  // Each part may take a share of the budget, and the call tree what they leave.
  const part = (share: number, rows: string[], title?: string): string[] =>
    section(title, rows, share * budget);
  const before = [
    part(0.08, warningLines(warnings)),
    outcomeLines(simulation, budget).map((line) => within(line, 0.04 * budget)),
    part(0.15, folded(stackLines(stack)), "Stack, innermost first"),
    part(0.08, inner, "Calls in the calldata"),
    part(0.1, folded(events), "Events"),
    part(0.07, folded(moves), "Transfers"),
    part(0.06, net, "Net changes, without gas"),
    changes?.length === 0 ? ["No storage changed."] : part(1, changes ?? [], "Storage changes"),
  ];
  const after = [part(0.05, contracts, "Contracts"), part(0.05, noteLines(notes))];
  const left = budget - tokensInAll([...before, ...after].flat()) - 50;
  return joinSections([...before, callLines(simulation, left), ...after]);
}

/** Alike lines in a row as one. */
function folded(lines: string[]): string[] {
  const runs: { line: string; times: number }[] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last?.line === line) last.times++;
    else runs.push({ line, times: 1 });
  }
  return runs.map(({ line, times }) => (times > 1 ? `${line} (${times} times)` : line));
}

/** A long path is given in full once, and after that by its file's name if that is no other's. */
function stackLines(stack: StackEntry[]): string[] {
  const paths = [...new Set(stack.flatMap(({ path }) => path ?? []))];
  const getFile = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  return stack.map((entry, index) => {
    const { path = "" } = entry;
    const isRepeat = stack.findIndex((other) => other.path === path) < index;
    const isOnly = paths.filter((other) => getFile(other) === getFile(path)).length === 1;
    const shortens = path.length > LONG_PATH && isRepeat && isOnly;
    return stackLine(shortens ? { ...entry, path: getFile(path) } : entry);
  });
}

export function outcomeLines(simulation: Simulation, budget = MAX_TOKENS): string[] {
  const { explanation, call, from, blockNumber, hardfork, simulationId, txHash } = simulation;
  const rules = hardfork ? ` (${hardfork})` : "";
  const check = simulation.matchesReceipt ? " Status, gas and logs match the receipt." : "";
  const origin = txHash ? `Replay of ${txHash}.${check}` : "Simulated only: nothing was sent.";
  const saved = simulationId ? ` Saved as ${simulationId}.` : "";
  return [
    simulation.reverted ? `Reverted: ${simulation.revertReason}` : successLine(simulation),
    ...(explanation ? [explanation] : []),
    `${Number.isFinite(budget) ? within(call, CALL_TOKENS) : call} from ${from}`,
    `${BigInt(simulation.gasUsed)} gas at block ${blockNumber}${rules}. ${origin}${saved}`,
  ];
}

function successLine({ contractAddress, decoded, result }: Simulation): string {
  if (contractAddress) return `Success: creates ${contractAddress}`;
  if (decoded === undefined && result === "0x") return "Success";
  return `Success: returns ${formatReturned(decoded, result)}`;
}

function callLines(simulation: Simulation, tokens: number): string[] {
  const { callTrace, hiddenOpcodeFrames } = simulation;
  if (!callTrace) return [];
  const hidden = ` (includeOpcodeFrames adds ${count(hiddenOpcodeFrames ?? 0, "row")} of storage and logs)`;
  return [
    `Calls${hiddenOpcodeFrames ? hidden : ""}:`,
    ...renderCallTree(shortRows(simulation, !Number.isFinite(tokens)), tokens),
  ];
}

function section(title: string | undefined, rows: string[], tokens: number): string[] {
  if (rows.length === 0) return [];
  const isBounded = tokens < Number.POSITIVE_INFINITY;
  const shown: string[] = [];
  // The title and the line that states a cut are paid for first.
  let left = tokens - 45;
  for (const row of isBounded ? rows.slice(0, MAX_ROWS) : rows) {
    const line = isBounded ? within(row, tokens * 0.6) : row;
    if (isBounded) left -= tokensIn(line) + 1;
    if (left < 0 && shown.length > 0) break;
    shown.push(line);
  }
  const hidden = rows.length - shown.length;
  if (hidden > 0) shown.push(`… ${hidden} more; ${TO_SEE_ALL}`);
  return title ? titled(title, shown) : shown;
}

/** A contract's name stands for its address only while no other contract has that name. */
function getNamer(contracts: Simulation["contracts"]): Namer {
  const names = Object.values(contracts);
  return (address) => {
    const name = contracts[address];
    if (name === undefined) return address;
    return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${address}`;
  };
}

export function stackLine(entry: StackEntry): string {
  const subject = [entry.contract, entry.function].filter(Boolean).join(".");
  if (entry.line === undefined) return `${subject} (no source line)`;
  const place = entry.path === undefined ? `line ${entry.line}` : `${entry.path}:${entry.line}`;
  return `${subject} at ${place}  ${entry.text ?? ""}`.trim();
}

function innerLine({ depth, to, value, delegates, text }: InnerCall, name: Namer): string {
  const facts = [...(delegates ? ["delegatecall"] : []), ...(value ? [`${value} wei`] : [])];
  const suffix = facts.length > 0 ? ` [${facts.join(", ")}]` : "";
  return `${"  ".repeat(depth)}${to ? `${name(to)}: ` : ""}${text}${suffix}`;
}

function changeLine({ address, slot, variable, before, after }: StateChange, name: Namer): string {
  const short = (word: unknown): string => `0x${BigInt(word as Hex).toString(16)}`;
  if (variable === undefined) {
    return `${name(address)} slot ${short(slot)}: ${short(before)} → ${short(after)}`;
  }
  return `${name(address)} ${variable}: ${formatJson(before)} → ${formatJson(after)}`;
}
