// A namespace's place is taken from a comment, which nothing obliges the code to obey.

import { wordToHex } from "../../primitives/bytes.js";
import type { Build, StorageItem } from "../types.js";
import type { SourceReading } from "./reading.js";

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

export function signsIn({
  build,
  declarations,
  constants,
}: SourceReading): (item: StorageItem) => Sign {
  const names = new Set(
    declarations.flatMap(({ words }) => words).flatMap((word) => word.split(".")),
  );
  const values = new Set(constants.all());
  return (item) => {
    if (isInCode(build, item)) return "code";
    if (values.has(BigInt(item.slot))) return "source";
    return names.has(item.label) ? "none" : "unused";
  };
}
