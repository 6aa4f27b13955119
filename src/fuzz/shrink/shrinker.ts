// Makes a sequence as short, and its values as small, as they can be while it still fails.

import { TypeKind } from "../../evm/enums.js";
import {
  type Call,
  decodeArgumentTree,
  hasDelay,
  WAIT,
  waiting,
  withTree,
} from "../generation/call.js";
import { type Input, type Limits, listInputs } from "../generation/inputs.js";
import { allowedBytesTree } from "../generation/restrictions.js";
import {
  branch,
  getTreeBytes,
  isResizable,
  listSubtrees,
  replace,
  type Tree,
} from "../generation/tree.js";
import { isBytes } from "../generation/value-type.js";
import {
  findInputsWithValue,
  linksIn,
  type Producer,
  relink,
  substitute,
  type ValueLink,
} from "../search/links.js";
import { removeRuns } from "./removal.js";

/** The part of the sequence up to where it fails, or nothing if it does not. */
export type Trial = (calls: readonly Call[]) => readonly Call[] | undefined;

export type ShrinkOptions = {
  trial: Trial;
  limits: Limits;
  /** Without it, ids that one call passes to another are not followed. */
  produce?: Producer;
  /** Whether another trial may be made. */
  mayGoOn(): boolean;
  /** A variation of a call, which may use what the calls `before` it have produced. */
  mutate(call: Call, before: readonly Call[]): Call;
};

const MUTATIONS_PER_ROUND = 1200;
/** Pairs are tried, and mutations in full, once the sequence is this short. */
const SHORT = 16;
/** A sender is replaced by one of the first so many, if any will do. */
const TIDY_SENDERS = 16;
/** By how many digits all amounts are shortened at once. */
const SCALES = [64n, 32n, 16n, 8n, 4n, 2n, 1n];

function isAmount({ role, valueType }: Input): boolean {
  return role === "value" || (valueType !== undefined && valueType.kind <= TypeKind.Signed);
}

export class Shrinker {
  #best: readonly Call[];
  readonly #options: ShrinkOptions;
  #improved = false;
  /** Of the best sequence, once they have been looked for. */
  #links: ValueLink[] | undefined;

  constructor(calls: readonly Call[], options: ShrinkOptions) {
    this.#best = calls;
    this.#options = options;
  }

  shrink(): readonly Call[] {
    do {
      this.#improved = false;
      removeRuns(this.#best, (calls) => (this.#try(calls) ? this.#best : undefined));
      this.#eachCall((index) => this.#dropKeepingDelay(index));
      this.#eachCall((index) => this.#dropCreation(index));
      this.#eachCall((index) => this.#merge(index));
      this.#eachCall((index) => this.#simplify(index));
      this.#eachCall((index) => this.#shrinkStructure(index));
      this.#eachCall((index) => this.#shrinkParallelArrays(index));
      this.#eachCall((index) => this.#shrinkInputs(index));
      this.#scaleDown();
      if (!this.#improved) this.#dropPairs();
      if (!this.#improved) this.#dropWithMutation();
    } while (this.#improved && this.#options.mayGoOn());
    return this.#best;
  }

  #try(calls: readonly Call[]): boolean {
    const { trial, mayGoOn } = this.#options;
    const failing = mayGoOn() ? (trial(calls) ?? this.#tryRelinked(calls)) : undefined;
    if (!failing) return false;
    this.#best = failing;
    this.#links = undefined;
    this.#improved = true;
    return true;
  }

  #tryRelinked(calls: readonly Call[]): readonly Call[] | undefined {
    const { trial, produce, limits } = this.#options;
    if (!produce) return undefined;
    this.#links ??= linksIn(this.#best, produce, limits);
    const relinked = relink(this.#best, this.#links, calls, produce, limits);
    return relinked && trial(relinked);
  }

  #tryCall(index: number, call: Call | undefined): boolean {
    return (
      call !== undefined && index < this.#best.length && this.#try(this.#best.with(index, call))
    );
  }

  #eachCall(work: (index: number) => void): void {
    for (let index = this.#best.length - 1; index >= 0 && this.#options.mayGoOn(); index--) {
      if (index < this.#best.length) work(index);
    }
  }

  #inputs(index: number): Input[] {
    const call = this.#best[index];
    return call ? listInputs(call, this.#options.limits) : [];
  }

  /** A call may matter only for the time that passes before it, which its neighbours can wait. */
  #dropKeepingDelay(index: number): void {
    const call = this.#best[index] as Call;
    if (!hasDelay(call)) return;
    const { maxTimeDelay, maxBlockDelay } = this.#options.limits;
    let { seconds, blocks } = call;
    const calls = this.#best.toSpliced(index, 1);
    for (const place of [index, index - 1, index + 1, index - 2]) {
      const other = calls[place];
      if (!other) continue;
      const moved = [
        Math.min(seconds, maxTimeDelay - other.seconds),
        Math.min(blocks, maxBlockDelay - other.blocks),
      ] as const;
      calls[place] = {
        ...other,
        seconds: other.seconds + moved[0],
        blocks: other.blocks + moved[1],
      };
      [seconds, blocks] = [seconds - moved[0], blocks - moved[1]];
      if (this.#try(calls.slice())) return;
    }
    if (call.targetFunction !== WAIT) this.#tryCall(index, waiting(call.seconds, call.blocks));
  }

  /** Without the call that created an instance, each later instance has the next lower ordinal. */
  #dropCreation(index: number): void {
    const later = this.#best.slice(index + 1);
    for (const ordinal of new Set(later.flatMap(({ created }) => created?.ordinal || []))) {
      const renumbered = later.map((call) =>
        call.created && call.created.ordinal >= ordinal
          ? { ...call, created: { ...call.created, ordinal: call.created.ordinal - 1 } }
          : call,
      );
      if (this.#try([...this.#best.slice(0, index), ...renumbered])) return;
    }
  }

  /** Two calls of one function can often be one, with the sum of their amounts. */
  #merge(index: number): void {
    const { targetFunction } = this.#best[index] as Call;
    const earlier = this.#best.findLastIndex(
      (call, place) => place < index && call.targetFunction === targetFunction,
    );
    const [mine, theirs] = [this.#inputs(index), this.#inputs(earlier)];
    for (const [place, input] of mine.entries()) {
      const other = theirs[place];
      if (!other || !isAmount(input)) continue;
      const sum = input.value + other.value;
      const [late, early] = [input.set(sum), other.set(sum)];
      if (late && this.#try(this.#best.with(index, late).toSpliced(earlier, 1))) return;
      if (early && this.#try(this.#best.with(earlier, early).toSpliced(index, 1))) return;
    }
  }

  #simplify(index: number): void {
    const { targetFunction, sender, reentry } = this.#best[index] as Call;
    // It has but one sender.
    if (targetFunction.isStateless) return;
    if (reentry) this.#tryCall(index, { ...(this.#best[index] as Call), reentry: undefined });
    for (
      let lower = 0;
      lower < Math.min(sender, TIDY_SENDERS) && index < this.#best.length;
      lower++
    ) {
      const everywhere = this.#best.map((call) =>
        call.sender === sender ? { ...call, sender: lower } : call,
      );
      if (
        this.#try(everywhere) ||
        this.#tryCall(index, { ...(this.#best[index] as Call), sender: lower })
      )
        return;
    }
  }

  #shrinkStructure(index: number): void {
    for (let place = 0; index < this.#best.length && this.#options.mayGoOn(); place++) {
      const call = this.#best[index] as Call;
      const tree = decodeArgumentTree(call);
      const node = listSubtrees(tree)[place];
      if (!node) return;
      const accepts = (by: Tree): boolean =>
        this.#tryCall(index, withTree(call, replace(tree, node, by)));
      if (isResizable(node.valueType)) {
        removeRuns(node.children, (children) =>
          accepts(branch(node.valueType, children)) ? children : undefined,
        );
      } else if (isBytes(node.valueType)) {
        const shorter = (bytes: number[]): number[] | undefined =>
          accepts(allowedBytesTree(node.valueType, Uint8Array.from(bytes))) ? bytes : undefined;
        removeRuns([...getTreeBytes(node)], shorter);
      }
    }
  }

  /** Arrays such as recipients and amounts have to stay equally long. */
  #shrinkParallelArrays(index: number): void {
    const call = this.#best[index] as Call;
    const { valueType, children } = decodeArgumentTree(call);
    const arrays = children.filter((node) => isResizable(node.valueType));
    const [first, second] = arrays;
    if (!first || !second) return;
    const keeping = (places: number[]): Tree[] =>
      children.map((node) => {
        if (!arrays.includes(node) || node.children.length !== first.children.length) return node;
        const kept = node.children.filter((_, place) => places.includes(place));
        return branch(node.valueType, kept);
      });
    removeRuns([...first.children.keys()], (places) =>
      this.#tryCall(index, withTree(call, branch(valueType, keeping(places)))) ? places : undefined,
    );
  }

  #shrinkInputs(index: number): void {
    for (let place = 0; place < this.#inputs(index).length && this.#options.mayGoOn(); place++) {
      const input = this.#inputs(index)[place] as Input;
      if (input.role === "length" || input.value === 0n) continue;
      this.#minimize(input, (value) => this.#tryCall(index, input.set(value)));
      const left = this.#inputs(index)[place];
      if (left?.role === "argument") this.#shrinkTogether(left);
    }
  }

  /** An amount or an address that stands in several places may have to stay the same in all. */
  #shrinkTogether(input: Input): void {
    const calls = this.#best;
    const { limits } = this.#options;
    const count = calls.flatMap((call) => findInputsWithValue(call, input.value, limits)).length;
    if (input.value === 0n || count < 2) return;
    this.#minimize(input, (value) => this.#try(substitute(calls, input.value, value, limits)));
  }

  /** Amounts that have to keep their proportions hardly move one at a time. */
  #scaleDown(): void {
    const { limits, mayGoOn } = this.#options;
    for (const digits of SCALES) {
      if (!mayGoOn()) return;
      const divisor = 10n ** digits;
      const calls = this.#best.map((call) =>
        listInputs(call, limits).reduce((scaled, input, place) => {
          const value = input.value / divisor;
          if (value === 0n || input.role === "length" || !isAmount(input)) return scaled;
          return listInputs(scaled, limits)[place]?.set(value) ?? scaled;
        }, call),
      );
      if (calls.some((call, index) => call !== this.#best[index])) this.#try(calls);
    }
  }

  /** Finds the fewest bits by bisection, then the least value with them. */
  #minimize({ value, valueType }: Input, accepts: (value: bigint) => boolean): void {
    if (accepts(0n) || valueType?.kind === TypeKind.Address) return;
    const sign = value < 0n ? -1n : 1n;
    let [low, high] = [0n, value * sign];
    // A value that one less does not replace, such as a hash, is not worth a search.
    const isExact =
      high > 2n &&
      ![1n, high / 2n, high - 1n, high - 2n].some((less) => {
        if (!accepts(less * sign)) return false;
        high = less;
        return true;
      });
    while (!isExact && high - low > 1n && this.#options.mayGoOn()) {
      const [lowBits, highBits] = [low.toString(2).length, high.toString(2).length];
      const middle =
        highBits - lowBits > 2 ? 1n << BigInt((lowBits + highBits) >> 1) : (low + high) / 2n;
      // Its neighbour too, for a value that has to be even, or odd.
      const taken = [middle, middle + 1n].find((less) => less < high && accepts(less * sign));
      if (taken === undefined) low = middle;
      else high = taken;
    }
  }

  /** One call may be needed only to undo another. */
  #dropPairs(): void {
    const calls = this.#best;
    for (let second = calls.length - 1; second > 0 && calls.length <= SHORT; second--) {
      for (let first = 0; first < second; first++) {
        if (this.#try(calls.toSpliced(second, 1).toSpliced(first, 1))) return;
      }
    }
  }

  /** The last resort: a call can sometimes go if an id or an amount in the others changes. */
  #dropWithMutation(): void {
    const calls = this.#best;
    const { limits, mutate, mayGoOn } = this.#options;
    const attempts = calls.length > 1 ? MUTATIONS_PER_ROUND * Math.min(1, SHORT / calls.length) : 0;
    for (let attempt = 0; attempt < attempts && mayGoOn(); attempt++) {
      const rest = calls.toSpliced(attempt % calls.length, 1);
      const place = Math.floor(attempt / calls.length) % rest.length;
      const varied = mutate(rest[place] as Call, rest.slice(0, place));
      const [before, after] = [listInputs(rest[place] as Call, limits), listInputs(varied, limits)];
      const changed = before.findIndex(({ value }, index) => value !== after[index]?.value);
      const [old, fresh] = [before[changed], after[changed]];
      const later = rest.slice(place + 1);
      const following =
        old?.role === "argument" && fresh
          ? substitute(later, old.value, fresh.value, limits)
          : later;
      if (this.#try([...rest.slice(0, place), varied, ...following])) return;
    }
  }
}
