import { INTS } from "../../evm/driver.js";
import type { Config } from "../config/config.js";
import { type Action, type Call, WAIT } from "./call.js";
import type { Dictionary } from "./dictionary.js";
import { type Form, isBytes, isScalar, Kind, partOf, UINT256 } from "./form.js";
import type { Random } from "./random.js";
import { Scalars } from "./scalars.js";
import { branch, bytesTree, isResizable, join, type Tree } from "./tree.js";
import { toBytes, wordAt, wordsOf } from "./words.js";

/** Past this many words in a call, its arrays are left empty. */
const ROOM = 512;
const COMMON_LENGTHS = [0, 1, 4, 20, 31, 32, 33, 64, 65];

/** Makes calls and their parts. */
export class Generator {
  readonly scalars: Scalars;
  readonly #random: Random;
  readonly #dictionary: Dictionary;
  readonly #config: Config;
  readonly #senders: number;
  readonly #actions: Action[];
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
    this.scalars = new Scalars(random, dictionary, world.config.dictFreq);
  }

  /** Each sequence has its own habits, since a bug may need one sender, or no time to pass. */
  startSequence(): void {
    this.#delayShare = this.#random.pick([0, 20, 50, 90]);
    this.#senderChange = this.#random.pick([20, 100, 100]);
  }

  call(action: Action): Call {
    const random = this.#random;
    const words = action.payable ? this.value() : [0, 0, 0, 0, 0, 0, 0, 0];
    this.#room = ROOM;
    if (action.form.dynamic) join(this.tree(action.form), words);
    else this.#append(action.form, words);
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

  value(): number[] {
    if (this.#random.chance(15)) return [0, 0, 0, 0, 0, 0, 0, 0];
    const most = this.#config.maxValue;
    const value = wordAt(Array.from(this.scalars.make(UINT256)), 0);
    return wordsOf(value % (most + 1n));
  }

  /** A value of any type. */
  tree(form: Form): Tree {
    this.#room--;
    if (isScalar(form)) return { form, words: this.#append(form, []), children: [] };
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

  /** Encodes a value that has no offsets, directly. */
  #append(form: Form, out: number[]): number[] {
    if (isScalar(form)) {
      const word = this.scalars.make(form);
      for (let i = 0; i < INTS; i++) out.push(word[i] as number);
    } else {
      const count = Math.max(form.length, form.parts.length);
      for (let index = 0; index < count; index++) this.#append(partOf(form, index), out);
    }
    return out;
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
      for (let count = 1 + random.below(4); count > 0; count--) this.#append(UINT256, words);
      return toBytes(words);
    }
    const length = random.chance(25) ? random.pick(COMMON_LENGTHS) : random.scaled(128);
    return new Uint8Array(length).map(() => (isText ? 0x20 + random.below(95) : random.int()));
  }

  #reentry(action: Action): Call | undefined {
    if (action === WAIT) return undefined;
    const inner = this.#random.chance(40) ? action : this.#random.pick(this.#actions);
    const words = join(this.tree(inner.form), [0, 0, 0, 0, 0, 0, 0, 0]);
    return { action: inner, sender: 0, seconds: 0, blocks: 0, words, reentry: undefined };
  }
}
