// Where an argument may not be all that the ABI can encode: an enum, which the ABI has as a `uint8`,
// and a string in a Foundry suite, which forge always makes of UTF-8.
import { isUtf8 } from "node:buffer";
import { bytesTree, getTreeBytes, listSubtrees, type Tree } from "./tree.js";
import type { ValueType } from "./value-type.js";

export function isRestricted({ members, onlyUtf8, parts }: ValueType): boolean {
  return members > 0 || onlyUtf8 || parts.some(isRestricted);
}

export function isAllowed(tree: Tree): boolean {
  return listSubtrees(tree).every((node) => {
    const { members, onlyUtf8 } = node.valueType;
    if (onlyUtf8) return isUtf8(getTreeBytes(node));
    return members === 0 || (node.words[0] as number) < members;
  });
}

/** As `bytesTree`, for content that was cut or patched. Broken text becomes ASCII of the same length. */
export function allowedBytesTree(valueType: ValueType, content: Uint8Array): Tree {
  const isBroken = valueType.onlyUtf8 && !isUtf8(content);
  const toAscii = (byte: number): number => (byte < 0x80 ? byte : 0x20 + (byte % 95));
  return bytesTree(valueType, isBroken ? content.map(toAscii) : content);
}
