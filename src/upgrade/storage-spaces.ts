import { sanitize } from "../primitives/sanitize.js";
import type { StorageItem, StorageLayout, StorageType } from "../project/types.js";
import { typeIn } from "../storage-layout/layout.js";

/**
 * An ERC-7201 namespace. `id` is as the source has it, to be compared; `name` is fit to be shown, with
 * that of its contract or library where it needs it to be unique.
 */
export type Space = { id: string; name: string; item: StorageItem; type: StorageType };

export function spacesIn(layout: StorageLayout): Space[] {
  const items = layout.storage.filter(({ namespace }) => namespace !== undefined);
  return items.map((item) => {
    const type = typeIn(layout, item.type);
    const hasTwin = items.some((other) => other !== item && other.label === item.label);
    const name = sanitize(hasTwin ? type.label.replace(/^struct /, "") : item.label);
    return { id: item.namespace ?? "", name, item, type };
  });
}

/** The struct in another namespace that is named more like the old one than any that has its place. */
export function movedTo(old: Space, previous: Space[], current: Space[]): Space | undefined {
  const likenessInPlace = (space: Space, others: Space[]): number =>
    Math.max(0, ...others.filter(({ id }) => id === space.id).map((one) => likeness(space, one)));
  const inPlace = likenessInPlace(old, current);
  return current.find(
    (next) => likeness(old, next) > Math.max(inPlace, likenessInPlace(next, previous)),
  );
}

function likeness(one: Space, other: Space): number {
  if (one.type.label === other.type.label) return 2;
  return one.item.label === other.item.label ? 1 : 0;
}
