import { sanitize } from "../primitives/sanitize.js";
import type { StorageItem, StorageLayout, StorageType } from "../project/types.js";
import { typeIn } from "../storage-layout/layout.js";

/**
 * An ERC-7201 namespace. `id` is as the source has it, to be compared; `name` is fit to be shown, with
 * that of its contract or library where it needs it to be unique.
 */
export type Namespace = { id: string; name: string; item: StorageItem; type: StorageType };

export function namespacesIn(layout: StorageLayout): Namespace[] {
  const items = layout.storage.filter(({ namespace }) => namespace !== undefined);
  return items.map((item) => {
    const type = typeIn(layout, item.type);
    const isRepeated = items.some((other) => other !== item && other.label === item.label);
    const name = sanitize(isRepeated ? type.label.replace(/^struct /, "") : item.label);
    return { id: item.namespace ?? "", name, item, type };
  });
}

/** The struct in another namespace that is named more like the old one than any that has its place. */
export function movedTo(
  old: Namespace,
  previous: Namespace[],
  current: Namespace[],
): Namespace | undefined {
  const likenessInPlace = (space: Namespace, others: Namespace[]): number =>
    Math.max(0, ...others.filter(({ id }) => id === space.id).map((one) => likeness(space, one)));
  const inPlace = likenessInPlace(old, current);
  return current.find(
    (next) => likeness(old, next) > Math.max(inPlace, likenessInPlace(next, previous)),
  );
}

function likeness(one: Namespace, other: Namespace): number {
  if (one.type.label === other.type.label) return 2;
  return one.item.label === other.item.label ? 1 : 0;
}
