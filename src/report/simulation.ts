import type { Simulation, StackEntry, StateChange, Transfer } from "../debug/simulation.js";
import { cut, formatBytes } from "../decode/format.js";
import type { Address, Hex } from "../evm/types.js";
import { renderCallTree } from "./call-tree.js";

/** The text has this many rows of each list; the structured result has the rest. */
const MAX_ROWS = 40;

type Namer = (address: Address) => string;

/** Doubts first, then the outcome, then the detail. */
export function renderSimulation(simulation: Simulation): string {
  const { warnings = [], notes = [], stack, logs, transfers, callTrace, stateDiff } = simulation;
  const name = namerOf(simulation.contracts);
  const events = logs.map(({ address, decoded, topics, data }) => {
    const raw = `topics [${topics.join(", ")}], data ${formatBytes(data, 64)}`;
    return `${name(address)}: ${cut(decoded?.text ?? raw, 400)}`;
  });
  const changes = stateDiff?.map((change) => changeLine(change, name));
  const contracts = Object.entries(simulation.contracts).map(([at, label]) => `${label} ${at}`);

  const sections = [
    warnings.map((warning) => `Warning: ${warning}`),
    outcomeLines(simulation),
    section("Stack, innermost first", stack.map(stackLine)),
    section("Events", events),
    section(
      "Transfers",
      transfers.map((transfer) => transferLine(transfer, name)),
    ),
    changes?.length === 0 ? ["No storage changed."] : section("Storage changes", changes ?? []),
    callTrace ? ["Calls:", ...renderCallTree(callTrace)] : [],
    section("Contracts", contracts),
    notes.map((note) => `Note: ${note}`),
  ];
  const filled = sections.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.join("\n")).join("\n\n");
}

function outcomeLines(simulation: Simulation): string[] {
  const { reverted, revertReason, explanation, call, from, blockNumber, hardfork } = simulation;
  const gas = BigInt(simulation.gasUsed);
  return [
    reverted ? `Reverted: ${revertReason}` : successLine(simulation),
    ...(explanation ? [explanation] : []),
    `${call} from ${from}`,
    `${gas} gas at block ${blockNumber} (${hardfork}). Simulated only: nothing was sent.`,
  ];
}

function successLine({ contractAddress, decoded, result }: Simulation): string {
  if (contractAddress) return `Success: creates ${contractAddress}`;
  if (decoded === undefined) {
    return result === "0x" ? "Success" : `Success: returns ${formatBytes(result)}`;
  }
  const isPlain = typeof decoded === "string" && /^(-?\d+|0x[0-9a-f]*)$/i.test(decoded);
  return `Success: returns ${cut(isPlain ? decoded : JSON.stringify(decoded))}`;
}

function section(title: string, rows: string[]): string[] {
  if (rows.length === 0) return [];
  const hidden = rows.length - MAX_ROWS;
  const rest = hidden > 0 ? [`… ${hidden} more in the structured result`] : [];
  return [`${title}:`, ...[...rows.slice(0, MAX_ROWS), ...rest].map((row) => `  ${row}`)];
}

/** A contract's name stands for its address only while no other contract has that name. */
function namerOf(contracts: Simulation["contracts"]): Namer {
  const names = Object.values(contracts);
  return (address) => {
    const name = contracts[address];
    if (name === undefined) return address;
    return names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} ${address}`;
  };
}

export function stackLine(entry: StackEntry): string {
  const subject = `${entry.contract}.${entry.function}`;
  if (entry.path === undefined) return `${subject} (no source line)`;
  return `${subject} at ${entry.path}:${entry.line}  ${entry.text}`;
}

function transferLine(transfer: Transfer, name: Namer): string {
  const { kind, token, symbol, amount, formatted, tokenId } = transfer;
  const parties = `from ${name(transfer.from)} to ${name(transfer.to)}`;
  if (!token) {
    // Below a millionth of an ether the zeros are harder to count than the wei.
    const isDust = BigInt(amount ?? 0) < 10n ** 12n;
    return `${isDust ? `${amount} wei` : `${formatted} ether`} ${parties}`;
  }
  const asset = symbol ? `${symbol} (${name(token)})` : name(token);
  if (kind === "erc721") return `NFT ${tokenId} of ${asset} ${parties}`;
  if (kind === "erc1155") return `${amount} of token ${tokenId} of ${asset} ${parties}`;
  return `${formatted ?? `${amount} units of`} ${asset} ${parties}`;
}

function changeLine({ address, slot, variable, before, after }: StateChange, name: Namer): string {
  const short = (word: unknown): string => `0x${BigInt(word as Hex).toString(16)}`;
  if (variable === undefined) {
    return `${name(address)} slot ${short(slot)}: ${short(before)} → ${short(after)}`;
  }
  const shown = (value: string | boolean): string =>
    /^(-?\d+|0x[0-9a-f]*|true|false)$/i.test(`${value}`) ? `${value}` : JSON.stringify(value);
  return `${name(address)} ${variable}: ${shown(before)} → ${shown(after)}`;
}
