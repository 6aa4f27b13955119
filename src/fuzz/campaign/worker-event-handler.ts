import { type Failure, toFailure } from "../../primitives/errors.js";
import { noteOnInstances } from "../harness/instances.js";
import { setupError } from "../harness/setup-error.js";
import type { News } from "../worker/messages.js";
import type { Finding } from "./finding.js";
import { Live, type LiveParts } from "./live-campaign.js";
import type { TestReport } from "./report.js";
import { Verdicts } from "./verdicts.js";

/** The rest is known only once a worker has deployed the target. */
export type ReceptionParts = Omit<LiveParts, "cast" | "verdicts">;

/** What a campaign is told of its workers. */
export type Listener = {
  note(message: string | undefined): void;
  warn(message: string): void;
  started(): void;
  /** At the first news of it, before it is shrunk. */
  falsified(test: TestReport): void;
  concluded(): void;
  failed(failure: Failure): void;
};

type NewsOf<Type extends News["type"]> = Extract<News, { type: Type }>;

/** Takes the news of a campaign's workers: into its totals and verdicts, to disk, and to the others. */
export class Reception {
  /** These two are there from when the target is deployed. */
  verdicts: Verdicts | undefined;
  live: Live | undefined;
  readonly #parts: ReceptionParts;
  readonly #listener: Listener;
  #queue = Promise.resolve();

  constructor(parts: ReceptionParts, listener: Listener) {
    this.#parts = parts;
    this.#listener = listener;
  }

  /** One at a time and in order, since explaining a finding is asynchronous. */
  receive(worker: number, news: News): void {
    this.#queue = this.#queue
      .then(() => this.#take(worker, news))
      .catch((error) => this.#listener.failed(toFailure(error)));
  }

  /** Settles when the news so far has been dealt with. */
  caughtUp(): Promise<void> {
    return this.#queue;
  }

  findings(): Finding[] {
    const { target, narrator } = this.#parts;
    return (
      this.verdicts?.confirmed().map((confirmed) => ({ target, narrator, ...confirmed })) ?? []
    );
  }

  async #take(worker: number, news: News): Promise<void> {
    const { narrator, crew, archive, chronicle, totals } = this.#parts;
    this.live?.hear(worker, news);
    switch (news.type) {
      case "ready":
        if (!this.verdicts) this.#open(news);
        break;
      case "progress":
        totals.keep(worker, news.progress);
        chronicle.noteCoverage(totals.sum("calls"), totals.points());
        for (const [test, value] of news.progress.optima) this.verdicts?.improve(test, value);
        break;
      case "discovery":
        crew.tell({ type: "adopt", steps: news.steps }, worker);
        archive.keep("coverage", news.steps, narrator.actions);
        totals.noteGrowth(narrator.transactions(news.steps.slice(-1))[0]?.function);
        break;
      case "falsified":
        this.#falsify(worker, news);
        break;
      case "shrunk":
        await this.#conclude(news);
        break;
      case "warning":
        this.#listener.warn(news.message);
        break;
      case "setupFailed":
        throw setupError(news.subject, await narrator.explain(news.trace, news.creating));
      case "failed":
        this.#listener.failed(news.failure);
    }
  }

  #open({ tests, actions, cast, warnings, unfit }: NewsOf<"ready">): void {
    const { narrator, archive } = this.#parts;
    narrator.actions = actions;
    this.#listener.note(archive.account(unfit));
    this.#listener.note(noteOnInstances(cast.callables));
    this.verdicts = new Verdicts(tests, narrator);
    for (const warning of warnings) this.#listener.warn(warning);
    this.live = new Live({ ...this.#parts, cast, verdicts: this.verdicts });
    this.#listener.started();
  }

  #falsify(worker: number, { test, steps }: NewsOf<"falsified">): void {
    const { narrator, crew, archive, chronicle } = this.#parts;
    crew.tell({ type: "close", test }, worker);
    archive.keep("reproducers-unshrunk", steps, narrator.actions);
    if (!this.verdicts?.falsify(test, steps)) return;
    const falsified = this.verdicts.tests[test] as TestReport;
    chronicle.mark("finding", falsified.name);
    this.#listener.falsified(falsified);
  }

  async #conclude({ test, replay, complete }: NewsOf<"shrunk">): Promise<void> {
    const { narrator, archive } = this.#parts;
    if (replay.broke || replay.value !== undefined)
      archive.keep("reproducers", replay.steps, narrator.actions);
    await this.verdicts?.conclude(test, replay, complete);
    for (const finding of this.findings()) if (finding.replay === replay) archive.keepTest(finding);
    this.#listener.concluded();
  }
}
