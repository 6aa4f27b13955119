import { type Hex, toSlot, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { count } from "../../primitives/wording.js";
import { getMask } from "../../storage-layout/layout.js";
import { decodeInSlot } from "../../storage-layout/packed.js";
import { Inconclusive } from "../inconclusive.js";
import type { ProvedBlock } from "../proof/proved-block.js";
import type { ProvedStorage } from "../proof/proved-storage.js";
import type { HistoryReplay } from "../replay.js";
import type { Findings, Mismatch } from "../verdict.js";
import { judgedCells } from "./cells.js";
import { listHoldings } from "./entries.js";
import type { Expectation, Expectations } from "./expectations.js";
import { type NamedStorage, SlotNamer } from "./slot-namer.js";

/** Checks the asserted slots, and that no other is in use. */
export async function checkWholeStorage(
  block: ProvedBlock,
  replay: HistoryReplay,
  subject: Pick<NamedStorage, "storage" | "layout" | "codes">,
  expectations: Expectations,
  findings: Findings,
): Promise<void> {
  const { storage } = subject;
  const expected = expectations.slots;
  storage.expect(new Map([...expected].map(([key, { word }]) => [key, word])));
  // Refuses a trie that is too large, before anything more is fetched.
  storage.contents();
  await storage.open(getSlots(expectations));

  const surplus = (key: string, word: bigint): bigint => word & ~(expected.get(key)?.mask ?? 0n);
  const isExpected = (key: string, word: bigint): boolean => surplus(key, word) === 0n;
  const namer = new SlotNamer(block, replay, { ...subject, keys: expectations.keys, isExpected });
  await namer.run({ toTheEnd: false });
  await compare(storage, expectations, findings);
  const { words, gaps } = namer.contents;
  const hasSurplus = [...words].some(([key, word]) => !isExpected(key, word));
  findings.unasserted = (hasSurplus ? listHoldings(namer) : [])
    .filter(({ key, word, mask }) => (surplus(key, word) & mask) !== 0n)
    .map(({ entry }) => entry);
  findings.cells &&= judgedCells(listHoldings(namer), expectations, storage);
  findings.notes.push(...namer.notes);
  if (gaps.length > 0) throw closedBranches(gaps.length);
  if (!hasSurplus && !findings.mismatches.some(({ kind }) => kind === "storage")) {
    findings.checked.push(
      `Storage: ${count(words.size, "slot")} in use, as asserted, and no other.`,
    );
  }
}

export async function checkAssertedSlots(
  storage: ProvedStorage,
  expectations: Expectations,
  findings: Findings,
): Promise<void> {
  const hashed = [...expectations.slots.values()].find(({ slot }) => slot === undefined);
  if (hashed) {
    const message = `A partial check cannot ask for a slot by its hash (${hashed.path}). Leave it out.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  await storage.open(getSlots(expectations));
  await compare(storage, expectations, findings);
  findings.cells &&= judgedCells([], expectations, storage);
  if (!findings.mismatches.some(({ kind }) => kind === "storage")) {
    findings.checked.push(
      `Storage, in part: the ${count(expectations.slots.size, "asserted slot")}.`,
    );
  }
  findings.omitted.push("The slots that are not asserted, which may hold anything.");
}

export function closedBranches(gaps: number): Inconclusive {
  const message = `The listing is incomplete: the storage trie has ${count(gaps, "branch", "branches")} too deep to open without knowing a slot there, and each holds at least one. Give the contract, or use a node that serves logs and old state.`;
  return new Inconclusive("incomplete", message);
}

function getSlots({ slots, indexes }: Expectations): bigint[] {
  return [...[...slots.values()].flatMap(({ slot }) => slot ?? []), ...indexes.keys()];
}

async function compare(
  storage: ProvedStorage,
  { slots, indexes }: Expectations,
  { mismatches }: Findings,
): Promise<void> {
  for (const [key, expectation] of slots) {
    // Only a slot given by its hash can still be hidden, and then the check ends as incomplete.
    const actual = storage.peek(key);
    if (actual !== undefined) mismatches.push(...differences(key, expectation, actual));
  }
  for (const { array, lengthSlot, index } of indexes.values()) {
    const length = await storage.read(lengthSlot);
    if (index < length) continue;
    const place = { variable: `${array}.length`, slot: toSlot(lengthSlot) };
    mismatches.push({
      kind: "storage",
      ...place,
      expected: `more than ${index}`,
      actual: `${length}`,
    });
  }
}

function differences(key: string, expectation: Expectation, actual: bigint): Mismatch[] {
  const { slot, word, mask, variables } = expectation;
  let differing = (actual ^ word) & mask;
  if (differing === 0n) return [];
  const place = {
    kind: "storage" as const,
    ...(slot !== undefined && { slot: toSlot(slot) }),
    hashedSlot: `0x${key}` as Hex,
  };
  const words = { expected: wordToHex(word), actual: wordToHex(actual & mask) };
  const found: Mismatch[] = [];
  for (const variable of variables) {
    if ((differing & getMask(variable)) === 0n) continue;
    differing &= ~getMask(variable);
    const texts = {
      expected: decodeInSlot(variable, word).text,
      actual: decodeInSlot(variable, actual).text,
    };
    // Dirty bits, such as a bool of 2, do not show in the decoded value.
    found.push({
      ...place,
      variable: variable.path,
      ...(texts.expected === texts.actual ? words : texts),
    });
  }
  return differing === 0n ? found : [...found, { ...place, ...words }];
}
