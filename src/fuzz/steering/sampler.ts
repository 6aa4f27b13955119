import { typeOf } from "../../abi/abi-type.js";
import { Flow } from "../../evm/enums.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { type Action, type Call, withTree } from "../generation/call.js";
import { type Form, formOf, isScalar, numberIn } from "../generation/value-type.js";
import type { Testbed } from "../harness/harness.js";
import { calldataOf } from "../harness/steps.js";
import { type Revert, revertOf } from "../search/call-counter.js";
import type { Search } from "../search/search.js";
import { actionNamed, PLAIN } from "../sequence/call-template.js";

/** A function to record. The id tells one request from an earlier one for the same function. */
export type Sampled = { id: number; to: Address; signature: string };

/** What one worker has seen of a function. */
export type SampleCount = {
  id: number;
  calls: number;
  reverts: number;
  /** The least and the greatest of its first result, if that is one word. */
  range: [bigint, bigint] | undefined;
  /** Newest first. */
  recent: (Revert & { data: Hex })[];
};

type Sample = { action: Action; result: Form | undefined; count: SampleCount };

export const RECENT_REVERTS = 5;

/** Records what some functions return, and why they revert. */
export class Sampler {
  readonly #testbed: Testbed;
  readonly #search: Search;
  #samples: Sample[] = [];

  constructor(testbed: Testbed, search: Search) {
    this.#testbed = testbed;
    this.#search = search;
  }

  /** Those that were being recorded keep their counts. */
  choose(functions: Sampled[]): void {
    this.#samples = functions.flatMap(
      (wanted) => this.#samples.find(({ count }) => count.id === wanted.id) ?? this.#open(wanted),
    );
    const called = this.#samples.filter(({ action }) => action.index >= 0);
    this.#search.runner.observe(
      new Map(
        called.map((sample) => [sample.action, (call, flow) => this.#note(sample, call, flow)]),
      ),
    );
  }

  counts(): SampleCount[] {
    return this.#samples.map(({ count }) => count);
  }

  /** The search never calls a view, so each is called here, in the state that a round has left. */
  callViews(): void {
    const { evm, senders } = this.#testbed;
    const { generator, random, runner } = this.#search;
    for (const sample of this.#samples) {
      const { action } = sample;
      if (action.index >= 0) continue;
      const bare = { ...PLAIN, sender: random.below(senders.length), action, reentry: undefined };
      const call = withTree(bare, generator.tree(action.form));
      const before = evm.checkpoint();
      this.#note(sample, call, this.#testbed.send(call));
      evm.restore(before);
      runner.judge();
    }
  }

  #open({ id, ...name }: Sampled): Sample[] {
    const action = actionNamed(this.#testbed.callables, name);
    const output = action?.function?.outputs[0];
    const form = output && formOf(typeOf(output));
    const count = { id, calls: 0, reverts: 0, range: undefined, recent: [] };
    return action ? [{ action, result: form && isScalar(form) ? form : undefined, count }] : [];
  }

  #note({ result, count }: Sample, call: Call, flow: Flow): void {
    const { driver } = this.#testbed;
    count.calls++;
    if (flow !== Flow.Success) {
      count.reverts++;
      count.recent.unshift({ ...revertOf(flow, driver), data: bytesToHex(calldataOf(call)) });
      count.recent.splice(RECENT_REVERTS);
      return;
    }
    const output = driver.output();
    if (!result || output.length < 32) return;
    const value = numberIn(result, BigInt(bytesToHex(output.subarray(0, 32))));
    const [least, greatest] = count.range ?? [value, value];
    count.range = [value < least ? value : least, value > greatest ? value : greatest];
  }
}
