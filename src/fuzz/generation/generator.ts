import { TypeKind } from "../../evm/enums.js";
import { type Improviser, MAX_SCALARS, type RawCall } from "../../evm/fuzz-loop/call-generator.js";
import type { Config } from "../config/config.js";
import { type Action, type Call, NO_VALUE, waiting } from "./call.js";
import type { Random } from "./random.js";
import { branch, bytesTree, isResizable, join, type Tree } from "./tree.js";
import { type Form, isBytes, isScalar, partOf, UINT256 } from "./value-type.js";
import { pushWord, wordsToBytes } from "./words.js";

export type Materials = {
  config: Config;
  actions: Action[];
  strings: string[];
  improviser: Improviser;
  random: Random;
};

/** Past this many words in a call, its arrays are left empty. */
const ROOM = 512;
const COMMON_LENGTHS = [0, 1, 4, 20, 31, 32, 33, 64, 65];

function scalarsOf(form: Form): Form[] {
  if (isScalar(form)) return [form];
  const length = Math.max(form.length, form.parts.length);
  return Array.from({ length }, (_, index) => scalarsOf(partOf(form, index))).flat();
}

/** The type of each word of an action's arguments, if the core can make its calls alone. */
export function layoutOf({ form }: Action, { callbackActors }: Config): Form[] | undefined {
  return form.dynamic || form.least > MAX_SCALARS || callbackActors ? undefined : scalarsOf(form);
}

/** Makes calls. Words come from the core; arrays, bytes and callbacks are made here. */
export class Generator {
  readonly #config: Config;
  readonly #actions: Action[];
  readonly #strings: Buffer[];
  readonly #improviser: Improviser;
  readonly #random: Random;
  readonly #madeByCore: boolean[];
  #room = ROOM;
  #lastLength = 1;

  constructor({ config, actions, strings, improviser, random }: Materials) {
    this.#config = config;
    this.#actions = actions;
    this.#strings = strings.map((text) => Buffer.from(text));
    this.#improviser = improviser;
    this.#random = random;
    this.#madeByCore = actions.map((action) => layoutOf(action, config) !== undefined);
  }

  isMadeByCore({ index }: Action): boolean {
    return this.#madeByCore[index] === true;
  }

  call(action: Action): Call {
    return this.complete(this.#improviser.draft(action.index));
  }

  /** A call of the core's, with whatever the core leaves out. */
  complete({ action: index, sender, seconds, blocks, words }: RawCall): Call {
    const action = this.#actions[index] as Action;
    if (!this.#madeByCore[index]) this.#appendArguments(action, words);
    const reentry =
      this.#config.callbackActors && this.#random.chance(40) ? this.#reentry(action) : undefined;
    return { action, sender, seconds, blocks, words, reentry };
  }

  /** A step that only waits. */
  pause(): Call {
    const { maxTimeDelay, maxBlockDelay } = this.#config;
    return waiting(this.#random.below(maxTimeDelay + 1), this.#random.below(maxBlockDelay + 1));
  }

  /** A value of any type. */
  tree(form: Form): Tree {
    this.#room = ROOM;
    return this.#grow(form);
  }

  #appendArguments({ form }: Action, words: number[]): number[] {
    return join(this.tree(form), words);
  }

  #grow(form: Form): Tree {
    this.#room--;
    if (isScalar(form))
      return { form, words: pushWord([], this.#improviser.scalar(form)), children: [] };
    if (isBytes(form)) return bytesTree(form, this.#bytes(form.kind === TypeKind.String));
    const count = isResizable(form)
      ? this.#arrayLength(form)
      : Math.max(form.length, form.parts.length);
    const children: Tree[] = [];
    for (let index = 0; index < count; index++) {
      // Bugs with arrays often need an element to repeat.
      const repeats = form.kind === TypeKind.Array && index > 0 && this.#random.chance(10);
      children.push(repeats ? this.#random.pick(children) : this.#grow(partOf(form, index)));
    }
    return branch(form, children);
  }

  /** Arrays of one call often have to be as long as each other. */
  #arrayLength(form: Form): number {
    const random = this.#random;
    if (random.chance(55))
      this.#lastLength = random.chance(85) ? random.below(6) : random.below(33);
    return Math.min(this.#lastLength, Math.max(0, Math.floor(this.#room / partOf(form, 0).least)));
  }

  #bytes(isText: boolean): Uint8Array {
    const random = this.#random;
    if (this.#strings.length > 0 && random.chance(this.#config.dictFreq * (isText ? 100 : 25))) {
      return random.pick(this.#strings);
    }
    if (!isText && random.chance(20)) {
      // Bytes often hold ABI data.
      const words: number[] = [];
      for (let count = 1 + random.below(4); count > 0; count--)
        pushWord(words, this.#improviser.scalar(UINT256));
      return wordsToBytes(words);
    }
    const bytes = Buffer.allocUnsafe(
      random.chance(25) ? random.pick(COMMON_LENGTHS) : random.scaled(128),
    );
    for (let at = 0; at < bytes.length; at++)
      bytes[at] = isText ? 0x20 + random.below(95) : random.int();
    return bytes;
  }

  #reentry(outer: Action): Call {
    const action = this.#random.chance(40) ? outer : this.#random.pick(this.#actions);
    return { ...waiting(0, 0), action, words: this.#appendArguments(action, NO_VALUE.slice()) };
  }
}
