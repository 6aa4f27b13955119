// The verdict on a deployment: what is wrong first, then what was not checked, then the rest.
import type { Mismatch, Verdict } from "../../verify/verdict.js";
import { nameEntry } from "../storage.js";
import { type Child, h } from "./dom.js";
import { badge, code, facts, headline, list, muted, section, table } from "./parts.js";
import { comparison } from "./storage/comparison.js";
import { packedSlots, variableTree } from "./storage/variables.js";

const CODE_MATCHES = {
  exact: "matches exactly",
  metadata: "matches but for its metadata",
  none: "does not match",
};

export function verdictBadge({ verified, status }: Verdict): HTMLElement {
  if (status === "partial") return badge("warning", "Not verified: partial");
  return verified ? badge("good", "Verified") : badge("bad", "Not verified");
}

function mismatchRow(mismatch: Mismatch): Child[] {
  const { kind, variable, slot, hashedSlot, offset, expected, actual } = mismatch;
  const inCode = offset === undefined ? kind : `${kind}, at byte ${offset}`;
  const place = (slot ?? hashedSlot) ? nameEntry({ slot, hashedSlot }) : inCode;
  return [
    [variable && h("div", "", h("code", "", h("b", "", variable))), muted(code(place))],
    comparison(["Expected", expected], ["Actual", actual]),
  ];
}

export function drawVerdict(verdict: Verdict, file?: string): Child {
  const { contract, address, reason, status, codeMatch, unchecked, checked, notes } = verdict;
  // Where the state itself is in doubt, no value can be said to be as asserted.
  const isDecided = verdict.verified || status === "mismatch" || status === "partial";
  const cells = (verdict.cells ?? []).map((cell) =>
    cell.state === "holds" && !isDecided ? { ...cell, state: undefined } : cell,
  );
  const mismatches = verdict.mismatches.map(mismatchRow);
  const unasserted = verdict.unasserted.map((entry) => [
    h("code", "", h("b", "", nameEntry(entry))),
    code(entry.text),
    code(entry.type),
  ]);
  const packed = packedSlots(cells);
  return [
    headline(
      verdictBadge(verdict),
      contract ?? address,
      reason && h("p", "", reason),
      facts("across", [
        ["Address", code(address)],
        ["Implementation", code(verdict.implementation)],
        ["Status", status],
        ["Code", codeMatch && CODE_MATCHES[codeMatch]],
        ["Chain", verdict.chainId],
        ["Block", verdict.blockNumber],
        ["Later blocks", verdict.blocksBehind],
        ["File", code(file)],
        ["Block hash", code(verdict.blockHash)],
        ["Storage root", code(verdict.storageRoot)],
      ]),
    ),
    mismatches.length > 0 && section("Mismatches", table(["What", "Values"], mismatches)),
    unasserted.length > 0 &&
      section("Not asserted", table(["In storage", "Value", "Type"], unasserted)),
    unchecked.length > 0 && section("Not checked", list(unchecked, "warning")),
    checked.length > 0 && section("Checked", list(checked, "good")),
    cells.length > 0 && section("Variables", variableTree(cells)),
    packed && section("Packed slots", packed),
    notes.length > 0 && section("Notes", list(notes)),
  ];
}
