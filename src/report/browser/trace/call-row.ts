// One row of a call tree: on its line, and in full.
import type { Row } from "../../../debug/whole-trace.js";
import type { Address } from "../../../primitives/bytes.js";
import { grouped } from "../../../primitives/wording.js";
import { type Child, h } from "../dom.js";
import { code, facts, muted, sign } from "../parts.js";
import { abridged } from "../words.js";

export type Names = Record<Address, string>;

const TAGS: Partial<Record<Row["kind"], string>> = {
  call: "",
  create: "",
  delegatecall: "delegate",
  staticcall: "static",
  log: "event",
  sload: "read",
  sstore: "write",
};

export function hasFailed({ status }: Row): boolean {
  return status !== undefined && status !== "success";
}

/** A contract chooses its name, so the address always stands beside it. */
export function account(address: Address | undefined, names: Names): Child {
  if (address === undefined) return undefined;
  const name = names[address];
  const hex = h("code", "address", address);
  return name === undefined ? hex : [h("b", "", name), " ", muted(hex)];
}

export function drawCall(row: Row, isWhole: boolean): Child {
  const { kind, outcome, gasUsed, value, times, caught } = row;
  const shown = (text: string): string => (isWhole ? text : abridged(text));
  // Abridged, the two words of a write could look alike.
  const split = kind === "sstore" ? row.text.lastIndexOf(": ") : row.text.length;
  const text = shown(row.text.slice(0, split)) + row.text.slice(split);
  const [, name = "", rest = ""] = /^([^(]*)(.*)$/s.exec(text) ?? [];
  const tag = TAGS[kind] ?? kind;
  const tone = caught ? "warning" : "bad";
  const ending = hasFailed(row)
    ? h("span", `outcome ${tone}`, `${caught ? "caught" : "failed"}: ${shown(outcome ?? "")}`)
    : outcome !== undefined && h("span", "outcome", `→ ${shown(outcome)}`);
  return [
    hasFailed(row) && sign(tone),
    tag && h("span", `tag ${kind}`, tag),
    h("span", "call", h(gasUsed === undefined ? "span" : "b", "", name), muted(rest)),
    value !== undefined && h("span", "tag", `${value} wei`),
    times !== undefined && h("span", "tag", `× ${grouped(times)}`),
    ending,
    gasUsed !== undefined && h("span", "gas", grouped(BigInt(gasUsed))),
  ];
}

export function describeCall(row: Row, names: Names): Child {
  const { kind, text, from, to, value, gasUsed, outcome, times, caught } = row;
  const failure = caught ? "Failed, caught" : "Failed";
  const gas = gasUsed && `${grouped(BigInt(gasUsed))}${times ? " each time" : ""}`;
  return facts("down", [
    [kind, code(text)],
    [hasFailed(row) ? failure : "Returned", code(outcome)],
    ["Sender", account(from, names)],
    ["Code of", account(to, names)],
    ["Value", value && `${value} wei`],
    ["Gas", gas],
    ["Ran", times !== undefined && `${grouped(times)} times in a row, alike in all`],
  ]);
}
