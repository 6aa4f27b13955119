import { INTS } from "../../evm/driver.js";
import type { Config } from "../config/config.js";
import { type Call, treeOf, withTree } from "./call.js";
import { type Form, isBytes, isScalar, Kind, partOf } from "./form.js";
import type { Generator } from "./generator.js";
import { LONGEST_BYTES } from "./inputs.js";
import type { Random } from "./random.js";
import { fit, nudge } from "./scalars.js";
import { branch, bytesTree, contentOf, isResizable, nodesOf, replace, type Tree } from "./tree.js";
import { pushWord, type Words, withWord } from "./words.js";

const LONGEST_ARRAY = 64;
const MOST_INTS = 2048 * INTS;

/** Makes calls and sequences that differ a little from known ones. */
export class Mutator {
  readonly #generator: Generator;
  readonly #random: Random;
  readonly #config: Config;

  constructor(generator: Generator, random: Random, config: Config) {
    this.#generator = generator;
    this.#random = random;
    this.#config = config;
  }

  call(call: Call): Call {
    const generator = this.#generator;
    const roll = this.#random.below(100);
    const { form, payable } = call.action;
    if (roll < 15) return { ...call, sender: generator.sender() };
    if (roll < 22) return { ...call, seconds: 0, blocks: 0 };
    if (roll < 30) {
      const { maxTimeDelay, maxBlockDelay } = this.#config;
      return {
        ...call,
        seconds: generator.delay(maxTimeDelay),
        blocks: generator.delay(maxBlockDelay),
      };
    }
    if (roll < 45 && payable) return { ...call, words: withWord(call.words, 0, generator.value()) };
    if (form.parts.length === 0) return generator.call(call.action);
    if (!form.dynamic && form.least === form.parts.length) {
      // A word for each argument, as most functions have: no tree is needed to find one.
      const index = this.#random.below(form.parts.length);
      const at = (1 + index) * INTS;
      const part = partOf(form, index);
      if (isScalar(part))
        return { ...call, words: withWord(call.words, at, this.#scalar(part, call.words, at)) };
    }
    const tree = treeOf(call);
    const nodes = nodesOf(tree).slice(1);
    const node = this.#random.pick(nodes);
    const changed = withTree(call, replace(tree, node, this.#node(node, nodes)));
    return changed.words.length > Math.max(MOST_INTS, call.words.length) ? call : changed;
  }

  /** `other` is a sequence to splice with; `fresh` makes a call to insert. */
  sequence(calls: readonly Call[], other: readonly Call[], fresh: () => Call): Call[] {
    const random = this.#random;
    let result = [...calls];
    for (let changes = 1 + random.scaled(4); changes > 0 && result.length > 0; changes--) {
      // The last calls are the ones that made the sequence worth keeping.
      const at = random.chance(50)
        ? result.length - 1 - random.scaled(result.length)
        : random.below(result.length);
      const call = result[at] as Call;
      const roll = random.below(100);
      if (roll < 35) result[at] = this.call(call);
      else if (roll < 55) result.splice(at, 0, fresh());
      else if (roll < 67) result.splice(at, 1 + random.scaled(8));
      else if (roll < 79)
        result.splice(at, 0, ...new Array<Call>(1 + random.scaled(32)).fill(call));
      else if (roll < 85) result.splice(random.below(result.length), 0, ...result.splice(at, 1));
      else if (roll < 93)
        result = [...result.slice(0, at), ...other.slice(random.below(other.length))];
      else result = [...other, ...result];
    }
    return result;
  }

  #scalar(form: Form, words: Words, at: number): Int32Array {
    const random = this.#random;
    const { scalars } = this.#generator;
    if (form.kind === Kind.Address || random.chance(55)) return scalars.make(form);
    const { word } = scalars;
    for (let i = 0; i < INTS; i++) word[i] = words[at + i] as number;
    if (form.kind <= Kind.Signed && random.chance(70)) {
      nudge(word, (1 + random.scaled(64)) * random.pick([1, -1]));
    } else {
      const bit =
        form.kind === Kind.FixedBytes ? 255 - random.below(form.bits) : random.below(form.bits);
      word[bit >> 5] = (word[bit >> 5] as number) ^ (1 << bit);
    }
    fit(word, form);
    return word;
  }

  #node(node: Tree, nodes: Tree[]): Tree {
    const random = this.#random;
    const { form, children } = node;
    if (random.chance(15)) {
      const isAlike = (other: Form): boolean =>
        other === form || (isScalar(form) && other.kind === form.kind && other.bits === form.bits);
      return random.pick(nodes.filter((other) => isAlike(other.form)));
    }
    if (isScalar(form)) return { ...node, words: pushWord([], this.#scalar(form, node.words, 0)) };
    if (isBytes(form) && random.chance(80))
      return bytesTree(form, this.#bytes(contentOf(node), form));
    if (!isResizable(form) || children.length >= LONGEST_ARRAY || random.chance(20)) {
      return this.#generator.tree(form);
    }
    const at = random.below(children.length);
    if (random.chance(40)) return branch(form, children.toSpliced(at, 1));
    const added = random.chance(50) ? children[at] : undefined;
    const place = random.below(children.length + 1);
    return branch(
      form,
      children.toSpliced(place, 0, added ?? this.#generator.tree(partOf(form, 0))),
    );
  }

  #bytes(content: Buffer, { kind }: Form): Uint8Array {
    const random = this.#random;
    const byte = kind === Kind.String ? 0x20 + random.below(95) : random.below(256);
    const removed = random.pick([0, 1, 1, 1]);
    const added = random.chance(80) && content.length < LONGEST_BYTES ? [byte] : [];
    return Uint8Array.from(
      [...content].toSpliced(random.below(content.length + 1), removed, ...added),
    );
  }
}
