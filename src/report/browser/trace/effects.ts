// What a transaction leaves behind: transfers, their sums, changed storage and events.
import type { NetChange, Simulation, StateChange, Transfer } from "../../../debug/simulation.js";
import type { Address } from "../../../primitives/bytes.js";
import { groupBy } from "../../../primitives/group-by.js";
import { assetText, withoutSign } from "../../assets.js";
import { type Child, h } from "../dom.js";
import { code, table } from "../parts.js";
import { comparison } from "../storage/comparison.js";
import { withoutZeros } from "../words.js";
import { account, type Names } from "./call-row.js";

export type Effect = [title: string, content: Child];

function asset(amount: Transfer | NetChange, names: Names): string {
  const name = (token: Address): string => [names[token], token].filter(Boolean).join(" ");
  return assetText(amount, name);
}

function netRow(change: NetChange, names: Names): Child[] {
  const isLoss = change.amount.startsWith("-");
  const mark = h("b", isLoss ? "bad" : "good", isLoss ? "−" : "+");
  return [account(change.address, names), h("code", "", mark, asset(withoutSign(change), names))];
}

function changeRow(change: StateChange): Child[] {
  const { slot, variable, before, after } = change;
  const shown = (value: string | boolean): string => {
    return /^(-?\d+|0x[0-9a-f]*|true|false)$/i.test(`${value}`) ? `${value}` : `"${value}"`;
  };
  const place = h("code", { title: `slot ${slot}` }, variable ?? `slot ${withoutZeros(slot)}`);
  return [place, comparison(["Before", shown(before)], ["After", shown(after)])];
}

function getStateDiff(changes: StateChange[], names: Names): Child {
  return [...groupBy(changes, ({ address }) => address)].map(([address, own]) => [
    h("h3", "", account(address, names)),
    table(["Variable", "Value"], own.map(changeRow)),
  ]);
}

/** Each kind of effect that the transaction has. */
export function getEffects(simulation: Simulation): Effect[] {
  const { transfers, netChanges = [], stateDiff = [], logs, contracts: names } = simulation;
  const moves = transfers.map((transfer) => [
    code(asset(transfer, names)),
    account(transfer.from, names),
    account(transfer.to, names),
  ]);
  const sums = netChanges.map((change) => netRow(change, names));
  const events = logs.map(({ address, decoded, topics, data }) => [
    account(address, names),
    code(decoded?.text ?? `topics [${topics.join(", ")}], data ${data}`),
  ]);
  const effects: Effect[] = [
    ["Transfers", moves.length > 0 && table(["Amount", "From", "To"], moves)],
    ["Net changes", sums.length > 0 && table(["Account", "Change, without gas"], sums)],
    ["State diff", stateDiff.length > 0 && getStateDiff(stateDiff, names)],
    ["Events", events.length > 0 && table(["Contract", "Event"], events)],
  ];
  return effects.filter(([, content]) => content);
}
