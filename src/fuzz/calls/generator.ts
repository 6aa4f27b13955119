import { INTS } from "../../evm/driver.js";
import type { Config } from "../config/config.js";
import { type Action, type Call, NO_VALUE, WAIT } from "./call.js";
import type { Dictionary } from "./dictionary.js";
import { type Form, formOf, isBytes, isScalar, Kind, partOf, UINT256 } from "./form.js";
import type { Random } from "./random.js";
import { Scalars } from "./scalars.js";
import { branch, bytesTree, isResizable, join, type Tree } from "./tree.js";
import { pushWord, putWord, toBytes, wordsOf } from "./words.js";

/** Past this many words in a call, its arrays are left empty. */
const ROOM = 512;
const COMMON_LENGTHS = [0, 1, 4, 20, 31, 32, 33, 64, 65];

/** The arguments of a function without offsets: the type of each word, and a call of zeros. */
type Layout = { scalars: Form[]; blank: number[] };

function scalarsOf(form: Form): Form[] {
  if (isScalar(form)) return [form];
  const length = Math.max(form.length, form.parts.length);
  return Array.from({ length }, (_, index) => scalarsOf(partOf(form, index))).flat();
}

function layoutOf(form: Form): Layout {
  const scalars = scalarsOf(form);
  return { scalars, blank: scalars.reduce((words) => pushWord(words, NO_VALUE), NO_VALUE.slice()) };
}

/** Makes calls and their parts. */
export class Generator {
  readonly scalars: Scalars;
  readonly #random: Random;
  readonly #dictionary: Dictionary;
  readonly #config: Config;
  readonly #senders: number;
  readonly #actions: Action[];
  readonly #maxValue: Int32Array;
  readonly #valueForm: Form;
  /** By action, after that of waiting. */
  readonly #layouts: (Layout | undefined)[] = [];
  /** Within a sequence: the percentage of calls that wait first, and of those that change sender. */
  #delayShare = 0;
  #senderChange = 100;
  #sender = 0;
  #room = ROOM;
  #lastLength = 1;

  constructor(
    world: { config: Config; senders: number; actions: Action[] },
    dictionary: Dictionary,
    random: Random,
  ) {
    this.#random = random;
    this.#dictionary = dictionary;
    this.#config = world.config;
    this.#senders = world.senders;
    this.#actions = world.actions;
    this.#maxValue = Int32Array.from(wordsOf(world.config.maxValue));
    this.#valueForm = formOf({
      kind: "integer",
      signed: false,
      bits: world.config.maxValue.toString(2).length,
    });
    this.scalars = new Scalars(random, dictionary, world.config.dictFreq);
  }

  /** Each sequence has its own habits, since a bug may need one sender, or no time to pass. */
  startSequence(): void {
    this.#delayShare = this.#random.pick([0, 20, 50, 90]);
    this.#senderChange = this.#random.pick([20, 100, 100]);
  }

  call(action: Action): Call {
    const random = this.#random;
    const words = this.#arguments(action);
    if (action.payable) putWord(words, 0, this.value());
    if (random.chance(this.#senderChange)) this.#sender = this.sender();
    const waits = action === WAIT || random.chance(this.#delayShare);
    return {
      action,
      sender: this.#sender,
      seconds: waits ? this.delay(this.#config.maxTimeDelay) : 0,
      blocks: waits ? this.delay(this.#config.maxBlockDelay) : 0,
      words,
      reentry: this.#config.callbackActors && random.chance(40) ? this.#reentry(action) : undefined,
    };
  }

  sender(): number {
    return this.#random.below(this.#senders);
  }

  delay(most: number): number {
    const roll = this.#random.below(8);
    if (roll === 0) return most;
    return roll < 4 ? this.#random.scaled(most + 1) : this.#random.below(most + 1);
  }

  /** An amount of ether up to `maxValue`. */
  value(): Int32Array {
    const { word } = this.scalars;
    if (this.#random.chance(15)) return word.fill(0);
    this.scalars.make(this.#valueForm);
    let limb = INTS - 1;
    while (limb > 0 && word[limb] === this.#maxValue[limb]) limb--;
    const isTooMuch = (word[limb] as number) >>> 0 > (this.#maxValue[limb] as number) >>> 0;
    if (isTooMuch) word.set(this.#maxValue);
    return word;
  }

  /** A value of any type. */
  tree(form: Form): Tree {
    this.#room--;
    if (isScalar(form)) return { form, words: pushWord([], this.scalars.make(form)), children: [] };
    if (isBytes(form)) return bytesTree(form, this.#bytes(form.kind === Kind.String));
    const count = isResizable(form)
      ? this.#arrayLength(form)
      : Math.max(form.length, form.parts.length);
    const children: Tree[] = [];
    for (let index = 0; index < count; index++) {
      // Bugs with arrays often need an element to repeat.
      const repeats = form.kind === Kind.Array && index > 0 && this.#random.chance(10);
      children.push(repeats ? { ...this.#random.pick(children) } : this.tree(partOf(form, index)));
    }
    return branch(form, children);
  }

  /** The encoded arguments, after a value of zero. */
  #arguments(action: Action): number[] {
    this.#room = ROOM;
    if (action.form.dynamic) return join(this.tree(action.form), NO_VALUE.slice());
    // Most functions have a fixed layout, which is filled in without making a tree.
    this.#layouts[action.index + 1] ??= layoutOf(action.form);
    const { blank, scalars } = this.#layouts[action.index + 1] as Layout;
    const words = blank.slice();
    for (let index = 0; index < scalars.length; index++) {
      putWord(words, (index + 1) * INTS, this.scalars.make(scalars[index] as Form));
    }
    return words;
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
    const { strings } = this.#dictionary;
    if (strings.length > 0 && random.chance(this.#config.dictFreq * (isText ? 100 : 25))) {
      return random.pick(strings);
    }
    if (!isText && random.chance(20)) {
      // Bytes often hold ABI data.
      const words: number[] = [];
      for (let count = 1 + random.below(4); count > 0; count--)
        pushWord(words, this.scalars.make(UINT256));
      return toBytes(words);
    }
    const length = random.chance(25) ? random.pick(COMMON_LENGTHS) : random.scaled(128);
    return new Uint8Array(length).map(() => (isText ? 0x20 + random.below(95) : random.int()));
  }

  #reentry(action: Action): Call | undefined {
    if (action === WAIT) return undefined;
    const inner = this.#random.chance(40) ? action : this.#random.pick(this.#actions);
    const words = this.#arguments(inner);
    return { action: inner, sender: 0, seconds: 0, blocks: 0, words, reentry: undefined };
  }
}
