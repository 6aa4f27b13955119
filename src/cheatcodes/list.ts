import { CupelError } from "../primitives/errors.js";
import { grouped } from "../primitives/wording.js";

/** A list that is never changed, so that a checkpoint can share it. Newest first. */
export type List<Item> = { item: Item; earlier: List<Item>; length: number } | null;

export function append<Item>(earlier: List<Item>, item: Item): List<Item> {
  return { item, earlier, length: (earlier?.length ?? 0) + 1 };
}

const MAX_RECORDED = 2_000_000;

export function checkRecordingSize<Item>(list: List<Item>): List<Item> {
  if ((list?.length ?? 0) <= MAX_RECORDED) return list;
  const message = `A recording of cheatcodes has more than ${grouped(MAX_RECORDED)} entries, which is the limit. Start it later, or stop it sooner.`;
  throw new CupelError("LIMIT_EXCEEDED", message);
}

/** Oldest first. With `since`, only those that came after it, or nothing if it is not an earlier form. */
export function toArray<Item>(list: List<Item>): Item[];
export function toArray<Item>(list: List<Item>, since: List<Item>): Item[] | undefined;
export function toArray<Item>(list: List<Item>, since: List<Item> = null): Item[] | undefined {
  const items: Item[] = [];
  for (let rest = list; rest !== since; rest = rest.earlier) {
    if (!rest) return undefined;
    items.push(rest.item);
  }
  return items.reverse();
}
