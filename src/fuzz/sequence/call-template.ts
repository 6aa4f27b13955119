// Makes the steps that someone wrote into a harness's calls.

import { INTS } from "../../evm/fuzz-loop/driver.js";
import { type Hex, hexToBytes } from "../../primitives/bytes.js";
import {
  type Call,
  decodeArgumentTree,
  NO_VALUE,
  type TargetFunction,
  waiting,
} from "../generation/call.js";
import { toDraws } from "../generation/draws.js";
import { branch, bytesTree, join, type Tree } from "../generation/tree.js";
import { getPart, isBytes, type ValueType } from "../generation/value-type.js";
import { toWords } from "../generation/words.js";
import type { Invocation, Pattern, Template } from "./pattern.js";

/** Gives the value of a hole. */
export type Filler = (valueType: ValueType) => Tree;

export function findTargetFunction(
  targetFunctions: TargetFunction[],
  { to, signature }: Omit<Invocation, "args">,
): TargetFunction | undefined {
  return targetFunctions.find((one) => one.address === to && one.signature === signature);
}

function toLeaf(valueType: ValueType, written: Hex): Tree {
  if (isBytes(valueType)) return bytesTree(valueType, hexToBytes(written));
  return { valueType, words: toWords(BigInt(written)), children: [] };
}

/** Reads the template once, for trees that are made many times. */
function prepare(valueType: ValueType, template: Template): (fill: Filler) => Tree {
  if (template === null) return (fill) => fill(valueType);
  if (Array.isArray(template)) {
    const parts = template.map((part, index) => prepare(getPart(valueType, index), part));
    return (fill) =>
      branch(
        valueType,
        parts.map((part) => part(fill)),
      );
  }
  const tree = toLeaf(valueType, template);
  return () => tree;
}

function agrees(tree: Tree, template: Template): boolean {
  if (template === null) return true;
  if (!Array.isArray(template))
    return `${toLeaf(tree.valueType, template).words}` === `${tree.words}`;
  return (
    template.length === tree.children.length &&
    tree.children.every((child, index) => agrees(child, template[index] as Template))
  );
}

/** A pattern, ready to give calls. */
export class CallTemplate {
  readonly pattern: Pattern;
  /** Absent if it only waits, or calls what is not among the target functions. */
  readonly targetFunction: TargetFunction | undefined;
  readonly #args: ((fill: Filler) => Tree) | undefined;
  readonly #reentry: CallTemplate | undefined;

  constructor(pattern: Pattern, targetFunctions: TargetFunction[]) {
    const { call, reentry } = pattern;
    this.pattern = pattern;
    this.targetFunction = call && findTargetFunction(targetFunctions, call);
    this.#args = call && this.targetFunction && prepare(this.targetFunction.valueType, call.args);
    this.#reentry = reentry && new CallTemplate({ call: reentry }, targetFunctions);
  }

  /** Whether a call has the pattern's function, and the arguments that it gives. */
  describes(call: Call): boolean {
    return (
      call.targetFunction === this.targetFunction &&
      agrees(decodeArgumentTree(call), this.pattern.call?.args ?? null)
    );
  }

  /** The sender, the value and the delay that the pattern does not give are those of `base`. */
  fill(base: Pick<Call, "sender" | "seconds" | "blocks" | "words">, fill: Filler): Call {
    const { value, delay, draws, checkSeed } = this.pattern;
    const { seconds, blocks } = delay ?? base;
    if (!this.targetFunction || !this.#args) return { ...waiting(seconds, blocks), checkSeed };
    const start = typeof value === "bigint" ? toWords(value) : base.words.slice(0, INTS);
    return {
      targetFunction: this.targetFunction,
      sender: base.sender,
      seconds,
      blocks,
      words: join(this.#args(fill), start),
      reentry: this.#reentry?.fill(PLAIN, fill),
      created: this.targetFunction.isCreated
        ? { ordinal: this.pattern.call?.ordinal ?? 0, address: this.targetFunction.address }
        : undefined,
      draws: toDraws(draws),
      checkSeed,
    };
  }
}

/** The first sender, no value and no delay. */
export const PLAIN = { sender: 0, seconds: 0, blocks: 0, words: NO_VALUE };
