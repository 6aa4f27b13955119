import { count } from "../primitives/wording.js";
import type { DumpOutput } from "../schemas/verify/dump-storage.js";
import { noteLines } from "./sections.js";

type Entry = DumpOutput["entries"][number];

/** Its variable, else its slot, else the slot's hash. */
export function nameEntry({ variable, slot, hashedSlot }: Partial<Entry>): string {
  return variable ?? (slot === undefined ? `slot with hash ${hashedSlot}` : `slot ${slot}`);
}

export function renderEntry(entry: Entry): string {
  return `${nameEntry(entry)} = ${entry.text}`;
}

export function renderStorage(listing: DumpOutput, mostEntries = Number.POSITIVE_INFINITY): string {
  const { entries, complete, reason, slots, address, contract, implementation } = listing;
  const behind = implementation ? ` behind a proxy, at ${implementation}` : "";
  const hidden = entries.length - mostEntries;
  return [
    `Storage of ${address} at block ${listing.blockNumber}${contract ? ` (${contract}${behind})` : ""}`,
    ...entries.slice(0, mostEntries).map((entry) => `  ${renderEntry(entry)}`),
    ...(hidden > 0
      ? [`  … ${hidden} more in the structured result; cupel storage prints all.`]
      : []),
    complete
      ? `Complete: ${count(slots, "slot")} in use, and every other is zero.`
      : `NOT COMPLETE: ${count(slots, "slot")} listed. ${reason}`,
    ...listing.unchecked.map((line) => `Unchecked: ${line}`),
    ...noteLines(listing.notes),
  ].join("\n");
}
