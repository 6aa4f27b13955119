// The numbers in a call that the solver and the shrinker can change one at a time.
import type { Config } from "../config/config.js";
import { type Call, treeOf, withTree } from "./call.js";
import { bytesTree, contentOf, nodesOf, replace, type Tree } from "./tree.js";
import { type Form, isBytes, isScalar, numberIn, wordFor } from "./value-type.js";
import { withWord, wordAt, wordsOf } from "./words.js";

export type Limits = Pick<Config, "maxValue" | "maxTimeDelay" | "maxBlockDelay">;

export type Input = {
  role: "argument" | "length" | "value" | "delay";
  /** Of an argument. */
  form?: Form;
  value: bigint;
  /** The call with another number there, unless that is out of range. */
  set(value: bigint): Call | undefined;
};

/** The longest bytes or string that is made. */
export const LONGEST_BYTES = 2048;

/**
 * Bytes cut or padded to a length. The padding varies, so that the solver can tell from a byte's
 * value where it came from.
 */
export function distinguished(content: Uint8Array, length: number): Uint8Array {
  return new Uint8Array(length).map((_, at) => content[at] ?? 167 * at + 13);
}

function bounded(
  role: Input["role"],
  value: bigint,
  most: bigint | number,
  set: (value: bigint) => Call,
): Input {
  return { role, value, set: (to) => (to >= 0n && to <= most ? set(to) : undefined) };
}

function argumentInput(call: Call, tree: Tree, node: Tree): Input {
  const { form } = node;
  const withNode = (by: Tree): Call => withTree(call, replace(tree, node, by));
  if (isBytes(form)) {
    const content = contentOf(node);
    const resized = (length: bigint): Tree =>
      bytesTree(form, distinguished(content, Number(length)));
    return bounded("length", BigInt(content.length), LONGEST_BYTES, (length) =>
      withNode(resized(length)),
    );
  }
  return {
    role: "argument",
    form,
    value: numberIn(form, wordAt(node.words, 0)),
    set(value) {
      const word = wordFor(form, value);
      return word === undefined ? undefined : withNode({ ...node, words: wordsOf(word) });
    },
  };
}

export function inputsOf(call: Call, limits: Limits): Input[] {
  const tree = treeOf(call);
  const inputs = nodesOf(tree)
    .filter(({ form }) => isScalar(form) || isBytes(form))
    .map((node) => argumentInput(call, tree, node));
  if (call.action.payable) {
    const pay = (value: bigint): Call => ({
      ...call,
      words: withWord(call.words, 0, wordsOf(value)),
    });
    inputs.push(bounded("value", wordAt(call.words, 0), limits.maxValue, pay));
  }
  return [
    ...inputs,
    bounded("delay", BigInt(call.seconds), limits.maxTimeDelay, (to) => ({
      ...call,
      seconds: Number(to),
    })),
    bounded("delay", BigInt(call.blocks), limits.maxBlockDelay, (to) => ({
      ...call,
      blocks: Number(to),
    })),
  ];
}
