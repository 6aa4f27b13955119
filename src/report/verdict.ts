import type { Mismatch, Verdict } from "../verify/verdict.js";
import { firstRows, noteLines, titled } from "./sections.js";
import { renderEntry } from "./storage.js";

const MAX_SHOWN = 50;

export function renderVerdict(verdict: Verdict): string {
  const { reason, address, contract, chainId, blockNumber, blockHash } = verdict;
  const when = blockNumber === undefined ? "" : `, as of block ${blockNumber} (${getAge(verdict)})`;
  return [
    `${formatHeadline(verdict)}: ${contract ? `${contract} at ` : ""}${address}${when}`,
    `Chain ${chainId}${blockHash ? `, block hash ${blockHash}` : ""}`,
    ...(reason ? [reason] : []),
    ...someUnder("Mismatches", verdict.mismatches.map(renderMismatch)),
    ...someUnder("In storage but not asserted", verdict.unasserted.map(renderEntry)),
    ...someUnder("Checked", verdict.checked),
    ...someUnder("Not checked", verdict.unchecked),
    ...noteLines(verdict.notes),
  ].join("\n");
}

function formatHeadline({ verified, status }: Verdict): string {
  if (status === "partial") return "PARTIAL CHECK";
  return verified ? "VERIFIED" : `NOT VERIFIED (${status})`;
}

function getAge({ blocksBehind }: Verdict): string {
  if (blocksBehind === undefined) return "there may be later ones";
  return blocksBehind === "0" ? "the latest" : `${blocksBehind} behind the latest`;
}

function someUnder(title: string, items: string[]): string[] {
  const lines = firstRows(items, MAX_SHOWN).flatMap((item) => item.split("\n"));
  return titled(title, lines);
}

function renderMismatch(mismatch: Mismatch): string {
  const { variable, slot, hashedSlot, offset, expected, actual } = mismatch;
  const inStorage =
    slot === undefined ? hashedSlot && `slot with hash ${hashedSlot}` : `slot ${slot}`;
  const place = inStorage ?? (offset === undefined ? undefined : `at byte ${offset}`);
  return [
    [variable, place].filter(Boolean).join(", "),
    `  expected ${expected}`,
    `  actual   ${actual}`,
    `           ${marks(expected, actual)}`,
  ].join("\n");
}

/** A caret under each character that differs. The case of an address's checksum is no difference. */
function marks(expected: string, actual: string): string {
  const isHex = /^0x[0-9a-f]*$/i.test(expected);
  const [ours = "", theirs = ""] = [expected, actual].map((text) =>
    isHex ? text.toLowerCase() : text,
  );
  const length = Math.max(ours.length, theirs.length);
  return Array.from({ length }, (_, i) => (ours[i] === theirs[i] ? " " : "^"))
    .join("")
    .trimEnd();
}
