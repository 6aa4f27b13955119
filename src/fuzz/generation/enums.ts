// The ABI has an enum as a `uint8`, and the contract refuses a call with any value but its members'.
import { listSubtrees, type Tree } from "./tree.js";
import type { ValueType } from "./value-type.js";

export function hasEnums({ members, parts }: ValueType): boolean {
  return members > 0 || parts.some(hasEnums);
}

export function hasOnlyMembers(tree: Tree): boolean {
  return listSubtrees(tree).every(
    ({ valueType: { members }, words }) => members === 0 || (words[0] as number) < members,
  );
}
