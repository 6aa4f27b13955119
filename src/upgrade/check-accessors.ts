import { wordToHex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import type { SlotUsage } from "../project/syntax/slot-usage.js";
import type { Assessment } from "./hazard.js";
import { type Namespace, namespacesIn } from "./namespaces.js";

/** `slots` are those that the code points the struct at, if they can be told. */
type Placed = Namespace & { slots: bigint[] };

/** Compares where the code, not the comment, puts each namespace. Returns the ids that it reported on. */
export function checkAccessors(
  before: SlotUsage,
  after: SlotUsage,
  assessment: Assessment,
): Set<string | undefined> {
  const [previous, current] = [placedIn(before), placedIn(after)];
  const reported = new Set<string | undefined>();
  for (const next of current) {
    const old = previous.find(({ id }) => id === next.id);
    const added = next.slots.filter((slot) => !old?.slots.includes(slot));
    if (added.length === 0) continue;
    if (old && old.slots.length > 0) {
      reportChange(old, next, added, assessment);
      reported.add(next.id);
      continue;
    }
    const other = current.find(
      (one) => one.id !== next.id && added.some((slot) => getPlaces(one).includes(slot)),
    );
    if (!other || added.every((slot) => slot === BigInt(next.item.slot))) continue;
    const message = `${next.name} is annotated as ${sanitize(next.id)}, but the code keeps it at the slot of ${other.name}.`;
    assessment.findings.push({ kind: "collides", variable: next.name, message });
    reported.add(next.id);
  }
  return reported;
}

/** While an old slot remains, the source does not tell which accessor runs. */
function reportChange(old: Placed, next: Placed, added: bigint[], assessment: Assessment): void {
  const { name: variable, slots } = next;
  const change = `the old code keeps it at ${toList(old.slots)}, and the new at ${toList(slots)}`;
  if (added.length < slots.length) {
    assessment.conditions.push(
      `Both versions must keep ${variable} in the same place, but ${change}.`,
    );
  } else {
    const message = `${variable} is annotated alike in both versions, but ${change}.`;
    assessment.findings.push({ kind: "moved", variable, message });
  }
}

function placedIn(usage: SlotUsage): Placed[] {
  const { storageLayout } = usage.build.contract;
  const spaces = storageLayout ? namespacesIn(storageLayout) : [];
  return spaces.map((space) => ({ ...space, slots: usage.listSlotsPointedAt(space.item) }));
}

function getPlaces({ slots, item }: Placed): bigint[] {
  return slots.length > 0 ? slots : [BigInt(item.slot)];
}

function toList(slots: bigint[]): string {
  return slots.map(wordToHex).join(" or ");
}
