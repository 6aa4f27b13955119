// Storage as a page draws it: each value with the bytes that it takes in its slot.

import { type Hex, MAX_WORD, toSlot, wordToHex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { getMask } from "../../storage-layout/layout.js";
import { decodeInSlot } from "../../storage-layout/packed.js";
import type { ProvedStorage } from "../proof/proved-storage.js";
import type { Holding, StorageEntry } from "./entries.js";
import type { Expectation, Expectations } from "./expectations.js";

export type Cell = Omit<StorageEntry, "value"> & {
  /** Runs of bytes, counted from the right. Only what no variable accounts for can have several. */
  spans: [offset: number, size: number][];
  /** In a verification. A zero that is not asserted has none. */
  state?: "holds" | "differs" | "unasserted" | undefined;
};

const CHUNK = / \(from byte \d+\)$/;

export function toCell({ entry: { value, ...entry }, mask }: Holding): Cell {
  const spans: Cell["spans"] = [];
  for (let byte = 0; byte < 32; byte++) {
    if (((mask >> BigInt(8 * byte)) & 0xffn) === 0n) continue;
    const last = spans.at(-1);
    if (last && last[0] + last[1] === byte) last[1]++;
    else spans.push([byte, 1]);
  }
  return { ...entry, spans };
}

/** What is in storage, and what else was asserted, each judged against the assertions. */
export function judgedCells(
  holdings: Holding[],
  { slots }: Expectations,
  storage: ProvedStorage,
): Cell[] {
  const listed = new Set(holdings.map(({ key }) => key));
  const others = [...slots].flatMap(([key, expectation]) => {
    const word = listed.has(key) ? undefined : storage.peek(key);
    return word === undefined ? [] : assertedIn(key, expectation, word);
  });
  const cells = [...holdings, ...others].map((holding): Cell => {
    const expectation = slots.get(holding.key);
    const slot = expectation?.slot === undefined ? {} : { slot: toSlot(expectation.slot) };
    return { ...toCell(holding), ...slot, state: getState(holding, expectation) };
  });
  // A long string is shown whole at its first slot, which holds only its length.
  const faulty = cells.filter(({ state, variable = "" }) => {
    return (state === "differs" || state === "unasserted") && CHUNK.test(variable);
  });
  const strings = new Set(faulty.map(({ variable }) => variable?.replace(CHUNK, "")));
  return cells.map((cell) =>
    cell.state === "holds" && strings.has(cell.variable) ? { ...cell, state: "differs" } : cell,
  );
}

function getState({ word, mask }: Holding, expectation: Expectation | undefined): Cell["state"] {
  const asserted = (expectation?.mask ?? 0n) & mask;
  if (((word ^ (expectation?.word ?? 0n)) & asserted) !== 0n) return "differs";
  if ((word & mask & ~asserted) !== 0n) return "unasserted";
  return asserted === 0n ? undefined : "holds";
}

function assertedIn(key: string, { variables }: Expectation, word: bigint): Holding[] {
  const place = { hashedSlot: `0x${key}` as Hex, word: wordToHex(word) };
  if (variables.length === 0) {
    const entry = { ...place, value: place.word, text: place.word };
    return [{ entry, key, word, mask: MAX_WORD }];
  }
  return variables.map((location) => {
    const names = { variable: location.path, type: sanitize(location.type.label) };
    const entry = { ...place, ...names, ...decodeInSlot(location, word) };
    return { entry, key, word, mask: getMask(location) };
  });
}
