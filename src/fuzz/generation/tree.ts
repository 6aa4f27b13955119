// Arguments as a tree, for changes to their structure. Calls are kept and run in encoded form.

import { TypeKind } from "../../evm/enums.js";
import { INTS } from "../../evm/fuzz-loop/driver.js";
import { getPart, isBytes, isScalar, type ValueType } from "./value-type.js";
import { pushBytes, type Words, wordsToBytes } from "./words.js";

/** A scalar has its word, bytes have their length and content, and the rest have children. */
export type Tree = { valueType: ValueType; words: Words; children: Tree[] };

export function branch(valueType: ValueType, children: Tree[]): Tree {
  return { valueType, words: [], children };
}

export function bytesTree(valueType: ValueType, content: Uint8Array): Tree {
  return {
    valueType,
    words: pushBytes([content.length | 0, 0, 0, 0, 0, 0, 0, 0], content),
    children: [],
  };
}

/** Zero, or empty. */
export function zeroTree(valueType: ValueType): Tree {
  if (isScalar(valueType) || isBytes(valueType)) return bytesTree(valueType, new Uint8Array());
  const length = isResizable(valueType) ? 0 : Math.max(valueType.length, valueType.parts.length);
  return branch(
    valueType,
    Array.from({ length }, (_, index) => zeroTree(getPart(valueType, index))),
  );
}

export function getTreeBytes({ words }: Tree): Buffer {
  return wordsToBytes(words.slice(INTS)).subarray(0, words[0]);
}

export function isResizable({ kind, length }: ValueType): boolean {
  return kind === TypeKind.Array && length < 0;
}

/** Appends the tree's ABI encoding. */
export function join({ valueType, words, children }: Tree, out: number[]): number[] {
  for (const part of words) out.push(part);
  if (isResizable(valueType)) out.push(children.length, 0, 0, 0, 0, 0, 0, 0);
  const start = out.length;
  const heads = children.map((child) => {
    const head = out.length;
    if (child.valueType.dynamic) out.push(0, 0, 0, 0, 0, 0, 0, 0);
    else join(child, out);
    return head;
  });
  for (const [index, child] of children.entries()) {
    if (!child.valueType.dynamic) continue;
    out[heads[index] as number] = (out.length - start) << 2;
    join(child, out);
  }
  return out;
}

/** Reads back an encoding that is known to be well formed. */
export function split(valueType: ValueType, words: Words, at: number): Tree {
  const first = words[at] as number;
  if (isScalar(valueType) || isBytes(valueType)) {
    const size = isScalar(valueType) ? 1 : 1 + Math.ceil(first / 32);
    return { valueType, words: words.slice(at, at + size * INTS), children: [] };
  }
  const start = isResizable(valueType) ? at + INTS : at;
  const count = isResizable(valueType) ? first : Math.max(valueType.length, valueType.parts.length);
  let head = start;
  const children = Array.from({ length: count }, (_, index) => {
    const part = getPart(valueType, index);
    const place = part.dynamic ? start + (words[head] as number) / 4 : head;
    head += (part.dynamic ? 1 : part.least) * INTS;
    return split(part, words, place);
  });
  return branch(valueType, children);
}

/** Every node, parents first. */
export function listSubtrees(tree: Tree, into: Tree[] = []): Tree[] {
  into.push(tree);
  for (const child of tree.children) listSubtrees(child, into);
  return into;
}

/** The tree with one node replaced. */
export function replace(tree: Tree, node: Tree, by: Tree): Tree {
  if (tree === node) return by;
  return tree.children.length === 0
    ? tree
    : branch(
        tree.valueType,
        tree.children.map((child) => replace(child, node, by)),
      );
}
