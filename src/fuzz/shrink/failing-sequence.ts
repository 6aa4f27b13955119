import type { Address } from "../../primitives/bytes.js";
import type { Call, TargetFunction } from "../generation/call.js";
import { type Input, type Limits, listInputs } from "../generation/inputs.js";
import { findLinks, type LinkContext, relink, type ValueLink } from "./links.js";
import type { Resumable } from "./resumable.js";
import type { Trials } from "./trials.js";

type ShrinkContext = LinkContext & { senders: Address[]; targetFunctions: TargetFunction[] };

/** A sequence that breaks a test. It changes only into another that does. */
export class FailingSequence {
  calls: readonly Call[];
  readonly limits: Limits;
  readonly trials: Trials;
  readonly senders: Address[];
  readonly targetFunctions: TargetFunction[];
  readonly #context: ShrinkContext;
  /** Absent while they have to be looked for. */
  #links: ValueLink[] | undefined = [];

  constructor(calls: readonly Call[], context: ShrinkContext) {
    this.calls = calls;
    this.limits = context.limits;
    this.trials = context.trials;
    this.senders = context.senders;
    this.targetFunctions = context.targetFunctions;
    this.#context = context;
  }

  /** A copy to experiment on. */
  fork(): FailingSequence {
    const copy = new FailingSequence(this.calls, this.#context);
    copy.#links = this.#links;
    return copy;
  }

  /** From now on, the ids that its calls now pass to each other follow each change. */
  followIds(): void {
    this.#links = undefined;
  }

  /** Takes these calls, up to where they fail, if they do. */
  *try(calls: readonly Call[]): Resumable<boolean> {
    let failing = yield* this.trials.run(calls);
    if (!failing) {
      this.#links ??= yield* findLinks(this.calls, this.#context);
      const relinked = relink({ calls: this.calls, links: this.#links }, calls, this.#context);
      failing = relinked && (yield* this.trials.run(relinked.calls));
      if (!failing) return false;
      this.#links = relinked?.links;
    }
    if (failing.length !== this.calls.length && this.#links?.length) this.#links = undefined;
    this.calls = failing;
    return true;
  }

  *tryCall(index: number, call: Call | undefined): Resumable<boolean> {
    if (call === undefined || index >= this.calls.length) return false;
    return yield* this.try(this.calls.with(index, call));
  }

  /** From the last call to the first, so that the states before them serve again. */
  *eachCall(work: (sequence: FailingSequence, index: number) => Resumable<unknown>): Resumable {
    for (let index = this.calls.length - 1; index >= 0; index--)
      if (index < this.calls.length) yield* work(this, index);
  }

  listInputs(index: number): Input[] {
    const call = this.calls[index];
    return call ? listInputs(call, this.limits) : [];
  }
}
