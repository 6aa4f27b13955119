import type { Hex } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import type { StorageLocation } from "../../storage-layout/layout.js";
import { entryWithKey } from "../../storage-layout/name-slot.js";

/** The keys that mappings may have. A wrong one does no harm: its slots turn out to be empty. */
export class MappingKeys {
  readonly #bySlot = new Map<bigint, Map<Hex, StorageLocation | undefined>>();

  /** Takes anything that was hashed, as a key followed by its mapping's slot. */
  learn(preimage: Hex): void {
    if (preimage.length < 66) return;
    this.add(BigInt(`0x${preimage.slice(-64)}`), preimage.slice(0, -64) as Hex);
  }

  add(mapping: bigint, key: Hex): void {
    const keys = getOrInsert(this.#bySlot, mapping, () => new Map());
    if (!keys.has(key)) keys.set(key, undefined);
  }

  has(mapping: bigint): boolean {
    return this.#bySlot.has(mapping);
  }

  /** In the order of their keys, so that a listing does not depend on how they were found. */
  listEntries(mapping: StorageLocation): StorageLocation[] {
    const keys = this.#bySlot.get(mapping.slot);
    if (!keys) return [];
    return [...keys.keys()].sort().flatMap((key) => {
      const entry = keys.get(key) ?? entryWithKey(mapping, key);
      keys.set(key, entry);
      return entry ?? [];
    });
  }
}
