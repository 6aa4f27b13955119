// Arguments as a tree, for changes to their structure. Calls are kept and run in encoded form.

import { TypeKind } from "../../evm/enums.js";
import { INTS } from "../../evm/fuzz-loop/driver.js";
import { type Form, isBytes, isScalar, partOf } from "./value-type.js";
import { pushBytes, type Words, wordsToBytes } from "./words.js";

/** A scalar has its word, bytes have their length and content, and the rest have children. */
export type Tree = { form: Form; words: Words; children: Tree[] };

export function branch(form: Form, children: Tree[]): Tree {
  return { form, words: [], children };
}

export function bytesTree(form: Form, content: Uint8Array): Tree {
  return {
    form,
    words: pushBytes([content.length | 0, 0, 0, 0, 0, 0, 0, 0], content),
    children: [],
  };
}

/** Zero, or empty. */
export function blankOf(form: Form): Tree {
  if (isScalar(form) || isBytes(form)) return bytesTree(form, new Uint8Array());
  const length = isResizable(form) ? 0 : Math.max(form.length, form.parts.length);
  return branch(
    form,
    Array.from({ length }, (_, index) => blankOf(partOf(form, index))),
  );
}

export function contentOf({ words }: Tree): Buffer {
  return wordsToBytes(words.slice(INTS)).subarray(0, words[0]);
}

export function isResizable({ kind, length }: Form): boolean {
  return kind === TypeKind.Array && length < 0;
}

/** Appends the tree's ABI encoding. */
export function join({ form, words, children }: Tree, out: number[]): number[] {
  for (const part of words) out.push(part);
  if (isResizable(form)) out.push(children.length, 0, 0, 0, 0, 0, 0, 0);
  const start = out.length;
  const heads = children.map((child) => {
    const head = out.length;
    if (child.form.dynamic) out.push(0, 0, 0, 0, 0, 0, 0, 0);
    else join(child, out);
    return head;
  });
  for (const [index, child] of children.entries()) {
    if (!child.form.dynamic) continue;
    out[heads[index] as number] = (out.length - start) << 2;
    join(child, out);
  }
  return out;
}

/** Reads back an encoding that is known to be well formed. */
export function split(form: Form, words: Words, at: number): Tree {
  const first = words[at] as number;
  if (isScalar(form) || isBytes(form)) {
    const size = isScalar(form) ? 1 : 1 + Math.ceil(first / 32);
    return { form, words: words.slice(at, at + size * INTS), children: [] };
  }
  const start = isResizable(form) ? at + INTS : at;
  const count = isResizable(form) ? first : Math.max(form.length, form.parts.length);
  let head = start;
  const children = Array.from({ length: count }, (_, index) => {
    const part = partOf(form, index);
    const place = part.dynamic ? start + (words[head] as number) / 4 : head;
    head += (part.dynamic ? 1 : part.least) * INTS;
    return split(part, words, place);
  });
  return branch(form, children);
}

/** Every node, parents first. */
export function nodesOf(tree: Tree, into: Tree[] = []): Tree[] {
  into.push(tree);
  for (const child of tree.children) nodesOf(child, into);
  return into;
}

/** The tree with one node replaced. */
export function replace(tree: Tree, node: Tree, by: Tree): Tree {
  if (tree === node) return by;
  return tree.children.length === 0
    ? tree
    : branch(
        tree.form,
        tree.children.map((child) => replace(child, node, by)),
      );
}
