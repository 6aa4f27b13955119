import { typeOf } from "../../abi/abi-type.js";
import { decodeWord } from "../../abi/decode.js";
import { formatTyped } from "../../abi/format.js";
import { CupelError } from "../../primitives/errors.js";
import { shortAddress } from "../../primitives/hex.js";
import { inert } from "../../primitives/sanitize.js";
import type { InjectionReport, SampleReport, TestReport } from "../campaign/report.js";
import type { Target } from "../campaign/target.js";
import { formOf, wordFor } from "../generation/value-type.js";
import { isReadOnly } from "../harness/target-functions.js";
import type { Narrator } from "../harness/trace-formatter.js";
import type { Callable, Cast, Pattern } from "../sequence/pattern.js";
import { printCall } from "../sequence/print.js";
import { readFunction, readSequence, refusalOf } from "../sequence/resolve.js";
import type { Progress } from "../worker/messages.js";
import type { Crew } from "../worker/worker-pool.js";
import type { InjectionCount } from "./injector.js";
import { RECENT_REVERTS, type SampleCount } from "./sampler.js";

export type SteeringParts = { target: Target; cast: Cast; crew: Crew; narrator: Narrator };

type Injection = {
  id: number;
  text: string;
  patterns: Pattern[];
  pointsBefore: number;
  /** Set once it has been cleared. */
  pointsAfter?: number;
  /** By worker. */
  counts: Map<number, InjectionCount>;
};

type Sample = { id: number; callable: Callable; counts: Map<number, SampleCount> };

const MAX_INJECTIONS = 64;
const MAX_CLEARED = 8;
const MAX_SAMPLES = 32;
const MAX_REVERTS = 5;

function sum<T>(items: T[], part: (item: T) => number): number {
  return items.reduce((total, item) => total + part(item), 0);
}

/** What a campaign's workers have been told to do beside their search, and what came of it. */
export class Steering {
  readonly #parts: SteeringParts;
  #injections: Injection[] = [];
  #samples: Sample[] = [];
  #lastId = { injection: 0, sample: 0 };

  constructor(parts: SteeringParts) {
    this.#parts = parts;
  }

  /** `points` is the coverage now. Gives the injection's id. */
  inject(text: string, points: number): number {
    const { target, cast, crew } = this.#parts;
    const patterns = readSequence(text, cast, (...step) => this.#objection(...step));
    if (target.suite?.stateless && patterns.length > 1) {
      const message = "Each call of a stateless test starts afresh. Inject one call at a time.";
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    if (this.#injections.filter((one) => one.pointsAfter === undefined).length >= MAX_INJECTIONS) {
      const message = `${MAX_INJECTIONS} sequences are being fuzzed, which is the limit. Call clear_fuzz_priorities.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    const id = ++this.#lastId.injection;
    this.#injections.push({ id, text, patterns, pointsBefore: points, counts: new Map() });
    crew.tell({ type: "inject", id, patterns });
    return id;
  }

  clear(points: number): void {
    this.#injections = this.#injections.slice(-MAX_CLEARED);
    for (const injection of this.#injections) injection.pointsAfter ??= points;
    this.#parts.crew.tell({ type: "clear" });
  }

  /** Without a name, nothing is recorded any more. */
  sample(name: string | undefined): Callable | undefined {
    const callable = name === undefined ? undefined : readFunction(name, this.#parts.cast);
    const objection = callable && this.#neverCalled(callable);
    if (objection) throw new CupelError("INVALID_ARGUMENT", objection);
    if (!callable) this.#samples = [];
    else if (!this.#samples.some((sample) => sample.callable === callable)) {
      if (this.#samples.length >= MAX_SAMPLES) {
        const message = `${MAX_SAMPLES} functions are being sampled, which is the limit. Pass off first.`;
        throw new CupelError("LIMIT_EXCEEDED", message);
      }
      this.#samples.push({ id: ++this.#lastId.sample, callable, counts: new Map() });
    }
    const functions = this.#samples.map(({ id, callable: { address, signature } }) => ({
      id,
      to: address,
      signature,
    }));
    this.#parts.crew.tell({ type: "sample", functions });
    return callable;
  }

  keep(worker: number, { injections, samples }: Progress): void {
    for (const count of injections)
      this.#injections.find(({ id }) => id === count.id)?.counts.set(worker, count);
    for (const count of samples)
      this.#samples.find(({ id }) => id === count.id)?.counts.set(worker, count);
  }

  injections(tests: TestReport[], points: number): InjectionReport[] {
    return this.#injections.map((injection) => {
      const { id, text, pointsBefore, pointsAfter } = injection;
      const counts = [...injection.counts.values()];
      const broke = [...new Set(counts.flatMap((count) => count.broke))];
      return {
        id,
        transactions: inert(text, 400),
        active: pointsAfter === undefined,
        runs: sum(counts, ({ runs }) => runs),
        completed: sum(counts, ({ completed }) => completed),
        reverts: this.#revertsOf(injection, counts),
        discoveries: sum(counts, ({ discoveries }) => discoveries),
        newCoveragePoints: (pointsAfter ?? points) - pointsBefore,
        broke: broke.flatMap((test) => tests[test]?.name ?? []),
      };
    });
  }

  samples(): SampleReport[] {
    const { cast, narrator } = this.#parts;
    return this.#samples.flatMap(({ callable, counts: byWorker }) => {
      const counts = [...byWorker.values()];
      const calls = sum(counts, (count) => count.calls);
      const recent = counts.flatMap((count) => count.recent).slice(0, RECENT_REVERTS);
      const report = {
        function: inert(callable.signature, 2000),
        calls,
        reverts: sum(counts, ({ reverts }) => reverts),
        return_range: rangeOf(callable, counts),
        recent_reverts: recent.map(({ data, ...revert }) => {
          const call = inert(printCall(callable.address, data, cast, ","));
          return `${call}: ${narrator.sampledReason(revert)}`;
        }),
      };
      // As in Echidna, a function is listed once it has been called.
      return calls > 0 ? [report] : [];
    });
  }

  /** The commonest first. */
  #revertsOf({ patterns }: Injection, counts: InjectionCount[]): InjectionReport["reverts"] {
    const reverts = new Map<string, InjectionReport["reverts"][number]>();
    for (const [index, step] of counts.flatMap(({ steps }) => [...steps.entries()])) {
      const call = inert(patterns[index]?.call?.signature ?? "");
      const reasons = step.reasons.map(({ count, ...revert }) => ({
        reason: this.#parts.narrator.sampledReason(revert),
        count,
      }));
      const others = step.reverts - sum(reasons, ({ count }) => count);
      if (others > 0) reasons.push({ reason: "other reasons", count: others });
      for (const { reason, count } of reasons) {
        const known = reverts.get(`${index} ${reason}`)?.count ?? 0;
        reverts.set(`${index} ${reason}`, { step: index + 1, call, reason, count: known + count });
      }
    }
    return [...reverts.values()].sort((a, b) => b.count - a.count).slice(0, MAX_REVERTS);
  }

  /** A finding must be one that the campaign's own settings allow. */
  #objection(pattern: Pattern, callable: Callable | undefined): string | undefined {
    const { target, cast } = this.#parts;
    const { from, value, reentry } = pattern;
    if (from && !cast.senders.includes(from)) {
      const senders = cast.senders.slice(0, 10).map(shortAddress).join(", ");
      return `${shortAddress(from)} is not one of the campaign's senders: ${senders}. Use one of those, or start a campaign with it in sender.`;
    }
    if (value && value > target.config.maxValue)
      return `That value is above maxValue, ${target.config.maxValue} wei. Start a campaign with a higher one.`;
    const calledBack = cast.callables.find(
      ({ address, signature }) => address === reentry?.to && signature === reentry.signature,
    );
    return (
      refusalOf(pattern, cast, target.config) ??
      (callable && this.#neverCalled(callable)) ??
      (calledBack && this.#neverCalled(calledBack))
    );
  }

  /** A view that the search leaves alone is harmless to name. */
  #neverCalled({ address, signature, function: item }: Callable): string | undefined {
    const isCalled = this.#parts.narrator.actions.some(
      (action) => action.address === address && action.signature === signature,
    );
    if (isCalled || (item && isReadOnly(item))) return undefined;
    return `The campaign does not call ${inert(signature)}: it is a test, or it is filtered out. execute_sequence can call it.`;
  }
}

function rangeOf(
  { function: item }: Callable,
  counts: SampleCount[],
): SampleReport["return_range"] {
  const values = counts.flatMap(({ range }) => range ?? []).sort((a, b) => Number(a - b));
  const output = item?.outputs[0];
  if (!output || values.length === 0) return null;
  const type = typeOf(output);
  const show = (number = 0n): string => {
    const value = decodeWord(type, wordFor(formOf(type), number) ?? -1n);
    return value === undefined ? `${number}` : formatTyped(type, value);
  };
  return { min: show(values[0]), max: show(values.at(-1)) };
}
