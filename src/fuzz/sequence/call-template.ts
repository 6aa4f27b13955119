// Makes the steps that someone wrote into a testbed's calls.

import { INTS } from "../../evm/fuzz-loop/driver.js";
import type { Hex } from "../../primitives/bytes.js";
import { hexToBytes } from "../../primitives/bytes.js";
import { type Action, type Call, NO_VALUE, treeOf, waiting } from "../generation/call.js";
import { branch, bytesTree, join, type Tree } from "../generation/tree.js";
import { type Form, isBytes, partOf } from "../generation/value-type.js";
import { wordsOf } from "../generation/words.js";
import type { Invocation, Pattern, Template } from "./pattern.js";

/** Gives the value of a hole. */
export type Filler = (form: Form) => Tree;

export function actionNamed(
  actions: Action[],
  { to, signature }: Omit<Invocation, "args">,
): Action | undefined {
  return actions.find((action) => action.address === to && action.signature === signature);
}

function leafOf(form: Form, written: Hex): Tree {
  if (isBytes(form)) return bytesTree(form, hexToBytes(written));
  return { form, words: wordsOf(BigInt(written)), children: [] };
}

/** Reads the template once, for trees that are made many times. */
function prepare(form: Form, template: Template): (fill: Filler) => Tree {
  if (template === null) return (fill) => fill(form);
  if (Array.isArray(template)) {
    const parts = template.map((part, index) => prepare(partOf(form, index), part));
    return (fill) =>
      branch(
        form,
        parts.map((part) => part(fill)),
      );
  }
  const tree = leafOf(form, template);
  return () => tree;
}

function agrees(tree: Tree, template: Template): boolean {
  if (template === null) return true;
  if (!Array.isArray(template)) return `${leafOf(tree.form, template).words}` === `${tree.words}`;
  return (
    template.length === tree.children.length &&
    tree.children.every((child, index) => agrees(child, template[index] as Template))
  );
}

/** A pattern, ready to give calls. */
export class Mould {
  readonly pattern: Pattern;
  /** Absent if it only waits, or calls what is not among the actions. */
  readonly action: Action | undefined;
  readonly #args: ((fill: Filler) => Tree) | undefined;
  readonly #reentry: Mould | undefined;

  constructor(pattern: Pattern, actions: Action[]) {
    const { call, reentry } = pattern;
    this.pattern = pattern;
    this.action = call && actionNamed(actions, call);
    this.#args = call && this.action && prepare(this.action.form, call.args);
    this.#reentry = reentry && new Mould({ call: reentry }, actions);
  }

  /** Whether a call has the pattern's function, and the arguments that it gives. */
  describes(call: Call): boolean {
    return call.action === this.action && agrees(treeOf(call), this.pattern.call?.args ?? null);
  }

  /** The sender, the value and the delay that the pattern does not give are those of `base`. */
  cast(base: Pick<Call, "sender" | "seconds" | "blocks" | "words">, fill: Filler): Call {
    const { value, delay } = this.pattern;
    const { seconds, blocks } = delay ?? base;
    if (!this.action || !this.#args) return waiting(seconds, blocks);
    const start = typeof value === "bigint" ? wordsOf(value) : base.words.slice(0, INTS);
    return {
      action: this.action,
      sender: base.sender,
      seconds,
      blocks,
      words: join(this.#args(fill), start),
      reentry: this.#reentry?.cast(PLAIN, fill),
    };
  }
}

/** The first sender, no value and no delay. */
export const PLAIN = { sender: 0, seconds: 0, blocks: 0, words: NO_VALUE };
