// The numbers in a call that the solver and the shrinker can change one at a time.

import { TypeKind } from "../../evm/enums.js";
import type { FuzzConfig } from "../config/config.js";
import { type Call, decodeArgumentTree, withTree } from "./call.js";
import { allowedBytesTree } from "./restrictions.js";
import { getTreeBytes, listSubtrees, replace, type Tree } from "./tree.js";
import {
  INT256,
  isBytes,
  isScalar,
  numberIn,
  UINT256,
  type ValueType,
  wordFor,
} from "./value-type.js";
import { toWords, withWord, wordAt } from "./words.js";

export type Limits = Pick<FuzzConfig, "maxValue" | "maxTimeDelay" | "maxBlockDelay">;

export type Input = {
  role: "argument" | "length" | "value" | "delay" | "draw";
  /** Of an argument or a draw. */
  valueType?: ValueType;
  value: bigint;
  /** The call with another number there, unless that is out of range. */
  set(value: bigint): Call | undefined;
};

/** The longest bytes or string that is made. */
export const LONGEST_BYTES = 2048;

/**
 * Bytes cut or padded to a length. The padding varies, so that the solver can tell from a byte's
 * value where it came from. That of a text is printable.
 */
export function distinguished(content: Uint8Array, length: number, isText = false): Uint8Array {
  const pad = (at: number): number => (isText ? 0x20 + ((37 * at + 65) % 95) : 167 * at + 13);
  return new Uint8Array(length).map((_, at) => content[at] ?? pad(at));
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
  const { valueType } = node;
  const withNode = (by: Tree): Call => withTree(call, replace(tree, node, by));
  if (isBytes(valueType)) {
    const content = getTreeBytes(node);
    const resized = (length: bigint): Tree =>
      allowedBytesTree(
        valueType,
        distinguished(content, Number(length), valueType.kind === TypeKind.String),
      );
    return bounded("length", BigInt(content.length), LONGEST_BYTES, (length) =>
      withNode(resized(length)),
    );
  }
  return {
    role: "argument",
    valueType,
    value: numberIn(valueType, wordAt(node.words, 0)),
    set(value) {
      const word = wordFor(valueType, value);
      return word === undefined ? undefined : withNode({ ...node, words: toWords(word) });
    },
  };
}

/** A random address is left as it is: a small or a chosen one is not what the test asked for. */
function listDrawInputs(call: Call): Input[] {
  const { draws = [] } = call;
  return draws.flatMap(({ value, range }, at): Input[] => {
    if (!range || range.isFresh) return [];
    const set = (to: bigint): Call | undefined =>
      to < range.min || to > range.max
        ? undefined
        : { ...call, draws: draws.with(at, { value: to, range }) };
    return [{ role: "draw", valueType: range.min < 0n ? INT256 : UINT256, value, set }];
  });
}

export function listInputs(call: Call, limits: Limits): Input[] {
  const tree = decodeArgumentTree(call);
  const inputs = listSubtrees(tree)
    .filter(({ valueType }) => isScalar(valueType) || isBytes(valueType))
    .map((node) => argumentInput(call, tree, node));
  if (call.targetFunction.payable) {
    const pay = (value: bigint): Call => ({
      ...call,
      words: withWord(call.words, 0, toWords(value)),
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
    ...listDrawInputs(call),
  ];
}
