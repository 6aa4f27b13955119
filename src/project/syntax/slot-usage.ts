// A namespace's place is taken from a comment, which nothing obliges the code to obey.

import { wordToHex } from "../../primitives/bytes.js";
import type { Build, StorageItem } from "../types.js";
import type { Resolved } from "./source-index.js";
import { Usages } from "./usage.js";

/** Where a contract shows that it knows a namespace's slot. `unused`: nothing of it names the struct. */
type Sign = "code" | "source" | "none" | "unused";

export function listNamespaces({ contract }: Build): StorageItem[] {
  return contract.storageLayout?.storage.filter(({ namespace }) => namespace) ?? [];
}

export function isInCode({ contract }: Build, { slot }: StorageItem): boolean {
  // The optimizer adds a member's offset to the last byte, which the standard leaves zero.
  const start = wordToHex(BigInt(slot))
    .slice(2, -2)
    .replace(/^(00)+/, "");
  return contract.runtime.object.includes(start);
}

/** The slots that the source of a contract, its bases and its libraries spells out. */
export class SlotUsage {
  readonly build: Build;
  readonly #definitions: (Partial<Resolved> & { name: string })[];
  readonly #names: Set<string>;

  constructor(build: Build) {
    const usages = new Usages(Object.values(build.sources ?? {}));
    const used = usages.list(build.contract, "libraries");
    const named = used.flatMap((one) => usages.listNamedBy(one));
    this.build = build;
    this.#definitions = used.map(({ definition: { name, resolved } }) => ({ name, ...resolved }));
    this.#names = new Set([...used, ...named].map(({ definition }) => definition.name));
  }

  findSign(item: StorageItem): Sign {
    if (isInCode(this.build, item)) return "code";
    if (this.#definitions.some(({ words }) => words?.includes(item.slot))) return "source";
    return this.#names.has(item.label) ? "none" : "unused";
  }

  /** The slots at which the code points a namespace's struct, as far as they are constants. */
  listSlotsPointedAt(item: StorageItem): bigint[] {
    const label = this.build.contract.storageLayout?.types[item.type]?.label;
    const all = this.#definitions.flatMap(({ slots = [] }) => slots);
    return [...new Set(all.filter(({ type }) => type === label).map(({ slot }) => BigInt(slot)))];
  }

  /** Each constant whose value is a word that cupel can compute. */
  listConstants(): { name: string; value: bigint }[] {
    return this.#definitions.flatMap(({ name, value }) =>
      value === undefined ? [] : [{ name, value: BigInt(value) }],
    );
  }
}
