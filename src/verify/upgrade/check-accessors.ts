import { wordToHex } from "../../evm/bytes.js";
import type { Build } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import { slotsPointedAt } from "../source/accessors.js";
import type { Assessment } from "./hazard.js";
import { type Space, spacesIn } from "./spaces.js";

/** `slots` are those that the code points the struct at, if they can be told. */
type Placed = Space & { slots: bigint[] };

/** Compares where the code, not the comment, puts each namespace. Returns the ids that it reported on. */
export function checkAccessors(
  before: Build,
  after: Build,
  { findings, conditions }: Assessment,
): Set<string | undefined> {
  const [olds, news] = [placedIn(before), placedIn(after)];
  const told = new Set<string | undefined>();
  for (const next of news) {
    const old = olds.find(({ id }) => id === next.id);
    const added = next.slots.filter((slot) => !old?.slots.includes(slot));
    const { name: variable, item } = next;
    const other = news.find(
      (one) => one.id !== next.id && added.some((slot) => placesOf(one).includes(slot)),
    );
    const isStray = added.some((slot) => slot !== BigInt(item.slot));
    if (old && old.slots.length > 0 && added.length > 0) {
      const change = `the old code keeps it at ${listOf(old.slots)}, and the new at ${listOf(next.slots)}`;
      if (added.length < next.slots.length)
        conditions.push(`Both versions must keep ${variable} in the same place, but ${change}.`);
      else {
        const message = `${variable} is annotated alike in both versions, but ${change}.`;
        findings.push({ kind: "moved", variable, message });
      }
    } else if (other && isStray) {
      const message = `${variable} is annotated as ${inert(next.id)}, but the code keeps it at the slot of ${other.name}.`;
      findings.push({ kind: "collides", variable, message });
    } else continue;
    told.add(item.namespace);
  }
  return told;
}

function placedIn(build: Build): Placed[] {
  const { storageLayout } = build.contract;
  const slotsOf = slotsPointedAt(build);
  const spaces = storageLayout ? spacesIn(storageLayout) : [];
  return spaces.map((space) => ({ ...space, slots: slotsOf(space.item) }));
}

function placesOf({ slots, item }: Placed): bigint[] {
  return slots.length > 0 ? slots : [BigInt(item.slot)];
}

function listOf(slots: bigint[]): string {
  return slots.map(wordToHex).join(" or ");
}
