import { count } from "../primitives/wording.js";
import { noteLines } from "./sections.js";

type Optional = string | undefined;
type Entry = { hashedSlot: string; slot?: Optional; variable?: Optional; text: string };
export type StorageListing = {
  entries: Entry[];
  complete: boolean;
  reason?: Optional;
  slots: number;
  address: string;
  contract?: Optional;
  implementation?: Optional;
  blockNumber: string;
  unchecked: string[];
  notes: string[];
};

export function renderEntry({ variable, slot, hashedSlot, text }: Entry): string {
  const place = slot === undefined ? `slot with hash ${hashedSlot}` : `slot ${slot}`;
  return `${variable ?? place} = ${text}`;
}

export function renderStorage(
  listing: StorageListing,
  mostEntries = Number.POSITIVE_INFINITY,
): string {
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
