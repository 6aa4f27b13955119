import type { Step } from "../sequence/step.js";
import type { WorkerEvent } from "../worker/messages.js";
import { toWireProgress, type WireProgress, withoutSent } from "./progress.js";
import type { Report } from "./protocol.js";

/** Keeps a message far below what a coordinator takes. */
const SEQUENCES_PER_MESSAGE = 16;

/** What a worker's threads have said since its last report. A later report replaces an earlier one. */
export class PendingReport {
  /** By thread: the progress that waits to be sent, and the last that was. */
  readonly #progress = new Map<number, WireProgress>();
  readonly #sent = new Map<number, WireProgress>();
  /** By test: the best value so far, and its sequence if that waits to be sent. */
  readonly #best = new Map<number, bigint>();
  readonly #optima = new Map<number, Report>();
  readonly #witnesses = new Map<string, Step[]>();
  readonly #discoveries: Report[] = [];

  /** How many have been reported. */
  get calls(): number {
    return [...this.#sent.values()].reduce((sum, { calls }) => sum + calls, 0);
  }

  add(thread: number, event: WorkerEvent): void {
    switch (event.type) {
      case "progress":
        this.#progress.set(thread, toWireProgress(event.progress, this.#progress.get(thread)));
        break;
      case "discovery":
        this.#discoveries.push(event);
        break;
      case "witnesses":
        for (const [key, steps] of event.sequences) this.#witnesses.set(`${thread} ${key}`, steps);
        break;
      case "optimum":
        if (event.value < (this.#best.get(event.test) ?? event.value)) break;
        this.#best.set(event.test, event.value);
        this.#optima.set(event.test, event);
    }
  }

  /** Near misses only help to explain what blocks the search, so they go one at a time. */
  takeWitness(): Report[] {
    const [oldest] = this.#witnesses;
    if (!oldest) return [];
    this.#witnesses.delete(oldest[0]);
    return [{ type: "witness", steps: oldest[1] }];
  }

  /** As messages, of which there is always one. It ends with `last`. */
  take(last: Report[]): Report[][] {
    const sequences = [...this.#discoveries.splice(0), ...this.#optima.values()];
    const messages: Report[][] = [];
    while (sequences.length > 0) messages.push(sequences.splice(0, SEQUENCES_PER_MESSAGE));
    const reports: Report[] = [];
    for (const [thread, latest] of this.#progress) {
      const progress = withoutSent(latest, this.#sent.get(thread));
      reports.push({ type: "progress", thread, progress });
      this.#sent.set(thread, latest);
    }
    this.#progress.clear();
    this.#optima.clear();
    return [...messages, [...reports, ...last]];
  }
}
