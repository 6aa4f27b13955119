import type { Step } from "../harness/step.js";
import type { News } from "../worker/messages.js";
import { type Tidings, tidingsOf, withoutSent } from "./progress.js";
import type { Report } from "./protocol.js";

/** Keeps a message far below what a coordinator takes. */
const SEQUENCES_PER_MESSAGE = 16;

/** What a worker's threads have said since its last report. Later news replaces earlier. */
export class Gathering {
  /** By thread: the progress that waits to be sent, and the last that was. */
  readonly #tidings = new Map<number, Tidings>();
  readonly #sent = new Map<number, Tidings>();
  /** By test: the best value so far, and its sequence if that waits to be sent. */
  readonly #best = new Map<number, bigint>();
  readonly #optima = new Map<number, Report>();
  readonly #witnesses = new Map<string, Step[]>();
  readonly #discoveries: Report[] = [];

  /** How many have been reported. */
  get calls(): number {
    return [...this.#sent.values()].reduce((sum, { calls }) => sum + calls, 0);
  }

  add(thread: number, news: News): void {
    switch (news.type) {
      case "progress":
        this.#tidings.set(thread, tidingsOf(news.progress, this.#tidings.get(thread)));
        break;
      case "discovery":
        this.#discoveries.push(news);
        break;
      case "witnesses":
        for (const [key, steps] of news.sequences) this.#witnesses.set(`${thread} ${key}`, steps);
        break;
      case "optimum":
        if (news.value < (this.#best.get(news.test) ?? news.value)) break;
        this.#best.set(news.test, news.value);
        this.#optima.set(news.test, news);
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
    const progress: Report[] = [];
    for (const [thread, latest] of this.#tidings) {
      const tidings = withoutSent(latest, this.#sent.get(thread));
      progress.push({ type: "progress", thread, tidings });
      this.#sent.set(thread, latest);
    }
    this.#tidings.clear();
    this.#optima.clear();
    return [...messages, [...progress, ...last]];
  }
}
