import { inUnits } from "../../abi/format.js";
import { netChanges } from "../../debug/assets/net-changes.js";
import {
  type OutputControls,
  type SimulatedLog,
  type Simulation,
  type StackEntry,
  type StateChange,
  TRANSFER_KINDS,
  type Transfer,
} from "../../debug/simulation.js";
import { wordToHex, ZERO_ADDRESS } from "../../primitives/bytes.js";
import { asFields, asList, type Fields } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import {
  formatTenderlyArguments,
  parseGasLimit,
  parseLenientAddress,
  parseLenientHex,
  parseLenientInteger,
  parseText,
} from "./lenient.js";
import type { TenderlyRun } from "./simulator.js";
import { callText, parseTenderlyTrace } from "./tree.js";

/** A reply of Tenderly's in the form that our renderer takes. */
export function parseTenderlyReply(reply: Fields, controls: OutputControls): TenderlyRun {
  const meta = asFields(reply.simulation);
  const transaction = asFields(reply.transaction ?? meta.transaction);
  const info = asFields(transaction.transaction_info);
  const field = (name: string): unknown => transaction[name] || meta[name] || info[name];
  const status = transaction.status ?? meta.status;
  const isKnown = typeof status === "boolean";
  const stack = asList(info.stack_trace);
  const reason = stack.map((frame) => parseText(frame.error_reason)).find(Boolean);
  const error = parseText(field("error_message") ?? asFields(transaction.error_info).error_message);
  const [id, chainId] = [parseText(meta.id, 100), parseLenientInteger(field("network_id"))];
  const [gasUsed, block] = [
    parseLenientInteger(field("gas_used")),
    parseLenientInteger(field("block_number")),
  ];
  const named = asList(reply.contracts).map((it) => [
    parseLenientAddress(it.address),
    parseText(it.contract_name, 80),
  ]);
  const contracts = Object.fromEntries(named.filter(([address, name]) => name && address !== "0x"));
  const root = asFields(info.call_trace);
  const call = { to: field("to"), input: field("input"), function_name: field("method"), ...root };
  const moves = asList(info.asset_changes).map(getTransfer);
  const transfers = moves.filter((transfer) => transfer !== undefined);
  const unsized = moves.length - transfers.length;
  const warnings = [
    ...(isKnown ? [] : ["Tenderly gave no status, so the outcome is unknown."]),
    ...(unsized > 0
      ? [`Left out, as Tenderly gave no amount: ${count(unsized, "transfer")}.`]
      : []),
  ];

  const simulation: Simulation = {
    ...(warnings.length > 0 && { warnings }),
    reverted: status !== true,
    ...(id && { simulationId: id }),
    call: callText(call, contracts),
    from: parseLenientAddress(field("from")),
    result: status ? parseLenientHex(root.output) : "0x",
    ...(status !== true && {
      revertReason: reason ?? error ?? (isKnown ? "no reason given" : "unknown"),
    }),
    gasUsed: `0x${(gasUsed ?? 0n).toString(16)}`,
    blockNumber: `${block ?? "unknown"}`,
    chainId: `${chainId ?? "unknown"}`,
    stack: stack.map(getStackEntry),
    logs: asList(info.logs).map(getLog),
    transfers,
    netChanges: netChanges(transfers),
    ...(controls.includeCallTrace &&
      isFilled(root) &&
      parseTenderlyTrace(root, contracts, controls)),
    ...(controls.includeStateDiff &&
      isFilled(info) && { stateDiff: asList(info.state_diff).flatMap(getChanges) }),
    contracts,
  };
  const digest = {
    status: isKnown ? (status ? "success" : "reverted") : "unknown",
    simulation_id: id ?? null,
    network_id: chainId?.toString() ?? null,
    block_number: block === undefined ? null : Number(block),
    gas_used: gasUsed === undefined ? null : Number(gasUsed),
    gas_limit: parseGasLimit(field("gas")) ?? null,
    method: parseText(field("method"), 64) ?? null,
    error_message: error ?? null,
    revert_reason: reason ?? null,
    event_count: simulation.logs.length,
    dashboard_url: null,
  } as const;
  return { simulation, digest };
}

function isFilled(fields: Fields): boolean {
  return Object.keys(fields).length > 0;
}

function getStackEntry({ name, contract, line, code }: Fields): StackEntry {
  return {
    contract: parseText(name, 120) ?? parseText(contract, 80) ?? "unknown",
    function: "",
    address: parseLenientAddress(contract),
    ...(typeof line === "number" && { line, text: parseText(code, 160) ?? "" }),
  };
}

function getLog({ name, inputs, raw }: Fields): SimulatedLog {
  const { address, topics, data } = asFields(raw);
  const eventName = parseText(name, 120);
  const text = `${eventName}(${formatTenderlyArguments(inputs)})`;
  return {
    address: parseLenientAddress(address),
    topics: Array.isArray(topics) ? topics.map(parseLenientHex) : [],
    data: parseLenientHex(data),
    ...(eventName && { decoded: { eventName, signature: eventName, args: {}, text } }),
  };
}

/** Nothing if its amount is not known. */
function getTransfer(change: Fields): Transfer | undefined {
  const info = asFields(change.token_info);
  const token = parseLenientAddress(info.contract_address);
  const standard = TRANSFER_KINDS.find((kind) => kind === parseText(info.standard)?.toLowerCase());
  const kind = token === "0x" ? "ether" : (standard ?? "erc20");
  const amount = kind === "erc721" ? "1" : parseLenientInteger(change.raw_amount)?.toString();
  if (amount === undefined) return undefined;
  const symbol = parseText(info.symbol, 32);
  const decimals = kind === "ether" ? 18 : Number(parseLenientInteger(info.decimals) ?? Number.NaN);
  const isDivisible = (kind === "ether" || kind === "erc20") && decimals <= 77;
  const party = (value: unknown): Transfer["to"] =>
    parseLenientAddress(value) === "0x" ? ZERO_ADDRESS : parseLenientAddress(value);
  return {
    kind,
    from: party(change.from),
    to: party(change.to),
    amount,
    ...(kind !== "ether" && { token }),
    ...(symbol && { symbol }),
    ...(isDivisible && { decimals, formatted: inUnits(amount, decimals) }),
    ...((kind === "erc721" || kind === "erc1155") && {
      tokenId: `${parseLenientInteger(change.token_id) ?? "?"}`,
    }),
  };
}

function getChanges({ address, soltype, original, dirty, raw }: Fields): StateChange[] {
  const word = (value: unknown): StateChange["slot"] => wordToHex(parseLenientInteger(value) ?? 0n);
  const slots = asList(raw).map((it) => {
    const place = { address: parseLenientAddress(it.address ?? address), slot: word(it.key) };
    return { ...place, before: word(it.original), after: word(it.dirty) };
  });
  const variable = parseText(asFields(soltype).name, 120);
  if (!variable) return slots;
  const shown = (value: unknown): string =>
    sanitize(typeof value === "string" ? value : JSON.stringify(value ?? null));
  const place = slots[0] ?? { address: parseLenientAddress(address), slot: word(0) };
  return [{ ...place, variable, before: shown(original), after: shown(dirty) }];
}
