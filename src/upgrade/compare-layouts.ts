import { getOrInsert } from "../primitives/get-or-insert.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import type { StorageItem, StorageLayout, StorageType } from "../project/types.js";
import {
  countSlots,
  fixedLength,
  getStorageShape,
  isInternalFunction,
  toAbiType,
  typeIn,
} from "../storage-layout/layout.js";
import type { Hazard } from "./hazard.js";
import { movedTo, type Namespace, namespacesIn } from "./namespaces.js";

/** A variable or a member, with the bytes that it takes counted from the start of its list. */
type Field = { name: string; start: bigint; end: bigint; type: StorageType };

/** What the new layout would misread or overwrite of the state that the old one left. */
export function compareLayouts(
  before: StorageLayout,
  after: StorageLayout,
): { hazards: Hazard[]; notes: string[] } {
  const comparison = new Comparison(before, after);
  const isPlain = ({ namespace }: StorageItem): boolean => namespace === undefined;
  comparison.fields(before.storage.filter(isPlain), after.storage.filter(isPlain), "");
  comparison.namespaces();
  return { hazards: comparison.hazards, notes: comparison.notes };
}

class Comparison {
  readonly hazards: Hazard[] = [];
  readonly notes: string[] = [];
  readonly #before: StorageLayout;
  readonly #after: StorageLayout;
  /** Each pair of structs is compared once: they can hold themselves. */
  readonly #compared = new Map<StorageType, Set<StorageType>>();

  constructor(before: StorageLayout, after: StorageLayout) {
    this.#before = before;
    this.#after = after;
  }

  fields(oldItems: StorageItem[], newItems: StorageItem[], prefix: string): void {
    const previous = oldItems.map((item) => getField(this.#before, item, prefix));
    const current = newItems.map((item) => getField(this.#after, item, prefix));
    const unclaimed = new Set(current.filter((field) => !isGap(field)));
    for (const old of previous) {
      if (isGap(old)) {
        this.#gap(old, current);
        continue;
      }
      const sameName = [...unclaimed].filter(({ name }) => name === old.name);
      const next =
        sameName.find(({ start }) => start === old.start) ??
        sameName[0] ??
        this.#renamed(old, previous, current);
      if (next) {
        unclaimed.delete(next);
        if (next.start !== old.start)
          this.#add("moved", old.name, `moves from ${getPlace(old)} to ${getPlace(next)}`);
        this.#types(old.type, next.type, old.name);
      } else {
        this.#add("removed", old.name, `is removed, and its value stays in ${getPlace(old)}`);
      }
      // A variable that only moved is reported as such, and not again for where it lands.
      const hasGrown = (field: Field): boolean =>
        previous.some(({ name, start }) => name === field.name && start === field.start);
      const isNew = (field: Field): boolean => !previous.some(({ name }) => name === field.name);
      for (const other of current) {
        const overlaps = other.start < old.end && old.start < other.end;
        if (overlaps && other !== next && !isGap(other) && (isNew(other) || hasGrown(other))) {
          const predicate = `lies over the value of ${old.name}, in ${getPlace(old)}`;
          this.#add("collides", other.name, predicate);
        }
      }
    }
  }

  namespaces(): void {
    const [previous, current] = [namespacesIn(this.#before), namespacesIn(this.#after)];
    for (const old of previous) {
      const kept = current.filter(({ id }) => id === old.id);
      const moved = movedTo(old, previous, current);
      const id = sanitize(old.id);
      if (moved) {
        this.#add("moved", old.name, `moves from the namespace ${id} to ${sanitize(moved.id)}`);
      } else if (kept.length === 0) {
        this.#add("removed", old.name, `is removed, and its values stay in the namespace ${id}`);
      } else {
        for (const next of kept) this.#types(old.type, next.type, old.name);
      }
    }
    for (const space of current) {
      const first = current.find(({ id }) => id === space.id) as Namespace;
      if (first === space) continue;
      const predicate = `shares the namespace ${sanitize(space.id)} with ${first.name}`;
      this.#add("collides", space.name, predicate);
    }
  }

  #renamed(old: Field, previous: Field[], current: Field[]): Field | undefined {
    const next = current.find(({ start, end }) => start === old.start && end === old.end);
    if (!next || isGap(next) || previous.some(({ name }) => name === next.name)) return undefined;
    this.#add("renamed", old.name, `is renamed to ${next.name}, which starts with its value`);
    return next;
  }

  /** New variables may take from a gap, as long as what inherits from its contract stays in place. */
  #gap(old: Field, current: Field[]): void {
    const lastSlot = ({ end }: Field): bigint => (end - 1n) / 32n;
    const gaps = current.filter(
      (field) => isGap(field) && field.start < old.end && old.start < field.end,
    );
    if ((gaps.length > 0 ? gaps : current).some((field) => lastSlot(field) === lastSlot(old)))
      return;
    const now = gaps[0] ? `now ends in slot ${lastSlot(gaps[0])}` : "nothing ends there now";
    const predicate = `ended in slot ${lastSlot(old)}, and ${now}. Shrink a gap by as much as is added before it`;
    this.#add("gap", old.name, predicate);
  }

  #types(old: StorageType, next: StorageType, path: string): void {
    const shape = getStorageShape(old);
    const retyped = (): void =>
      this.#add("retyped", path, `changes from ${describe(old)} to ${describe(next)}`);
    if (shape !== getStorageShape(next) || old.encoding !== next.encoding) {
      retyped();
    } else if (isInternalFunction(old)) {
      const predicate =
        "holds an internal function, whose place in the old code means nothing in the new";
      this.#add("retyped", path, predicate);
    } else if (shape === "value" || shape === "bytes") {
      if (!readsAlike(old, next)) retyped();
    } else if (!this.#isNewPair(old, next)) {
      return;
    } else if (shape === "struct") {
      if (bareName(old) !== bareName(next)) {
        this.notes.push(
          `${path} changes from ${describe(old)} to ${describe(next)}. Only their members are compared: check that the new code gives the values the same meaning.`,
        );
      }
      this.fields(old.members ?? [], next.members ?? [], `${path}.`);
    } else if (shape === "mapping") {
      if (!readsAlike(typeIn(this.#before, old.key), typeIn(this.#after, next.key))) retyped();
      else
        this.#types(typeIn(this.#before, old.value), typeIn(this.#after, next.value), `${path}[…]`);
    } else {
      if ((fixedLength(next) ?? 0n) < (fixedLength(old) ?? 0n)) retyped();
      const [was, is] = [typeIn(this.#before, old.base), typeIn(this.#after, next.base)];
      if (countSlots(was) !== countSlots(is)) {
        const change = `${countSlots(is) > countSlots(was) ? "grow" : "shrink"} from ${count(countSlots(was), "slot")} to ${countSlots(is)}`;
        const message = `The elements of ${path} ${change}, so all but the first move.`;
        this.hazards.push({ kind: "retyped", variable: path, message });
      }
      this.#types(was, is, `${path}[…]`);
    }
  }

  #isNewPair(old: StorageType, next: StorageType): boolean {
    const seen = getOrInsert(this.#compared, old, () => new Set());
    return !seen.has(next) && Boolean(seen.add(next));
  }

  #add(kind: Hazard["kind"], variable: string, predicate: string): void {
    this.hazards.push({ kind, variable, message: `${variable} ${predicate}.` });
  }
}

function getField(layout: StorageLayout, item: StorageItem, prefix: string): Field {
  const type = typeIn(layout, item.type);
  const start = 32n * BigInt(item.slot) + BigInt(item.offset);
  return {
    name: prefix + sanitize(item.label),
    start,
    end: start + BigInt(type.numberOfBytes),
    type,
  };
}

function isGap({ name, type }: Field): boolean {
  return /(^|\.)__gap(_\w*)?$/.test(name) && fixedLength(type) !== undefined;
}

function getPlace({ start }: Field): string {
  return `slot ${start / 32n}${start % 32n === 0n ? "" : ` at offset ${start % 32n}`}`;
}

/** Whether every stored value means the same under both types. An enum may gain members at its end. */
function readsAlike(old: StorageType, next: StorageType): boolean {
  const isEnum = ({ label }: StorageType): boolean => label.startsWith("enum ");
  if (old.numberOfBytes !== next.numberOfBytes || isEnum(old) !== isEnum(next)) return false;
  if (next.variants && old.variants?.some((name, i) => next.variants?.[i] !== name)) return false;
  const [was, is] = [toAbiType(old), toAbiType(next)];
  const bare = ({ label }: StorageType): string => label.replace(/^\w+\./, "");
  return was && is ? JSON.stringify(was) === JSON.stringify(is) : bare(old) === bare(next);
}

function bareName({ label }: StorageType): string {
  return label.replace(/^.*[ .]/, "");
}

function describe({ label, underlying, variants }: StorageType): string {
  const detail = underlying ?? variants?.join(", ");
  return sanitize(detail ? `${label} (${detail})` : label);
}
