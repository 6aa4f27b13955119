import { inUnits } from "../../abi/format.js";
import { netChanges } from "../../debug/net-changes.js";
import {
  type OutputControls,
  type SimulatedLog,
  type Simulation,
  type StackEntry,
  type StateChange,
  TRANSFER_KINDS,
  type Transfer,
} from "../../debug/simulation.js";
import { wordToHex } from "../../primitives/bytes.js";
import { inert } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import {
  addressOf,
  argumentsOf,
  type Fields,
  fieldsOf,
  gasLimitOf,
  hexOf,
  integerOf,
  listOf,
  textOf,
} from "./lenient.js";
import type { Run } from "./simulator.js";
import { callText, treeOf } from "./tree.js";

/** A reply of Tenderly's in the form that our renderer takes. */
export function readReply(reply: Fields, controls: OutputControls): Run {
  const meta = fieldsOf(reply.simulation);
  const transaction = fieldsOf(reply.transaction ?? meta.transaction);
  const info = fieldsOf(transaction.transaction_info);
  const field = (name: string): unknown => transaction[name] || meta[name] || info[name];
  const status = transaction.status ?? meta.status;
  const isKnown = typeof status === "boolean";
  const stack = listOf(info.stack_trace);
  const reason = stack.map((frame) => textOf(frame.error_reason)).find(Boolean);
  const error = textOf(field("error_message") ?? fieldsOf(transaction.error_info).error_message);
  const [id, chainId] = [textOf(meta.id, 100), integerOf(field("network_id"))];
  const [gasUsed, block] = [integerOf(field("gas_used")), integerOf(field("block_number"))];
  const named = listOf(reply.contracts).map((it) => [
    addressOf(it.address),
    textOf(it.contract_name, 80),
  ]);
  const contracts = Object.fromEntries(named.filter(([address, name]) => name && address !== "0x"));
  const root = fieldsOf(info.call_trace);
  const call = { to: field("to"), input: field("input"), function_name: field("method"), ...root };
  const moves = listOf(info.asset_changes).map(transferOf);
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
    from: addressOf(field("from")),
    result: status ? hexOf(root.output) : "0x",
    ...(status !== true && {
      revertReason: reason ?? error ?? (isKnown ? "no reason given" : "unknown"),
    }),
    gasUsed: `0x${(gasUsed ?? 0n).toString(16)}`,
    blockNumber: `${block ?? "unknown"}`,
    chainId: `${chainId ?? "unknown"}`,
    stack: stack.map(stackEntryOf),
    logs: listOf(info.logs).map(logOf),
    transfers,
    netChanges: netChanges(transfers),
    ...(controls.includeCallTrace && isFilled(root) && treeOf(root, contracts, controls)),
    ...(controls.includeStateDiff &&
      isFilled(info) && { stateDiff: listOf(info.state_diff).flatMap(changesOf) }),
    contracts,
  };
  const digest = {
    status: isKnown ? (status ? "success" : "reverted") : "unknown",
    simulation_id: id ?? null,
    network_id: chainId?.toString() ?? null,
    block_number: block === undefined ? null : Number(block),
    gas_used: gasUsed === undefined ? null : Number(gasUsed),
    gas_limit: gasLimitOf(field("gas")) ?? null,
    method: textOf(field("method"), 64) ?? null,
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

function stackEntryOf({ name, contract, line, code }: Fields): StackEntry {
  return {
    contract: textOf(name, 120) ?? textOf(contract, 80) ?? "unknown",
    function: "",
    address: addressOf(contract),
    ...(typeof line === "number" && { line, text: textOf(code, 160) ?? "" }),
  };
}

function logOf({ name, inputs, raw }: Fields): SimulatedLog {
  const { address, topics, data } = fieldsOf(raw);
  const eventName = textOf(name, 120);
  const text = `${eventName}(${argumentsOf(inputs)})`;
  return {
    address: addressOf(address),
    topics: Array.isArray(topics) ? topics.map(hexOf) : [],
    data: hexOf(data),
    ...(eventName && { decoded: { eventName, signature: eventName, args: {}, text } }),
  };
}

/** Nothing if its amount is not known. */
function transferOf(change: Fields): Transfer | undefined {
  const info = fieldsOf(change.token_info);
  const token = addressOf(info.contract_address);
  const standard = TRANSFER_KINDS.find((kind) => kind === textOf(info.standard)?.toLowerCase());
  const kind = token === "0x" ? "ether" : (standard ?? "erc20");
  const amount = kind === "erc721" ? "1" : integerOf(change.raw_amount)?.toString();
  if (amount === undefined) return undefined;
  const symbol = textOf(info.symbol, 32);
  const decimals = kind === "ether" ? 18 : Number(integerOf(info.decimals) ?? Number.NaN);
  const isDivisible = (kind === "ether" || kind === "erc20") && decimals <= 77;
  const party = (value: unknown): Transfer["to"] =>
    addressOf(value) === "0x" ? `0x${"0".repeat(40)}` : addressOf(value);
  return {
    kind,
    from: party(change.from),
    to: party(change.to),
    amount,
    ...(kind !== "ether" && { token }),
    ...(symbol && { symbol }),
    ...(isDivisible && { decimals, formatted: inUnits(amount, decimals) }),
    ...((kind === "erc721" || kind === "erc1155") && {
      tokenId: `${integerOf(change.token_id) ?? "?"}`,
    }),
  };
}

function changesOf({ address, soltype, original, dirty, raw }: Fields): StateChange[] {
  const word = (value: unknown): StateChange["slot"] => wordToHex(integerOf(value) ?? 0n);
  const slots = listOf(raw).map((it) => {
    const place = { address: addressOf(it.address ?? address), slot: word(it.key) };
    return { ...place, before: word(it.original), after: word(it.dirty) };
  });
  const variable = textOf(fieldsOf(soltype).name, 120);
  if (!variable) return slots;
  const shown = (value: unknown): string =>
    inert(typeof value === "string" ? value : JSON.stringify(value ?? null));
  const place = slots[0] ?? { address: addressOf(address), slot: word(0) };
  return [{ ...place, variable, before: shown(original), after: shown(dirty) }];
}
