import { CupelError } from "../../primitives/errors.js";
import { inert } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { Project } from "../../project/project.js";
import type { Answerer } from "../../state/state-request.js";
import type { Blockers } from "../blockers/blocker.js";
import { BlockerFinder, type BlockerQuery, type Covered } from "../blockers/finder.js";
import { type Execution, execute } from "../replay/execute-sequence.js";
import { Examiner } from "../replay/replay-worker.js";
import type { Callable, Cast } from "../sequence/pattern.js";
import { Steering, type SteeringParts } from "../steering/steering.js";
import type { News } from "../worker/messages.js";
import type { Archive } from "./campaign-files.js";
import type { Totals } from "./metrics.js";
import type { CampaignReport } from "./report.js";
import type { Target } from "./target.js";
import type { Chronicle } from "./timeline.js";
import type { Verdicts } from "./verdicts.js";

export type LiveParts = SteeringParts & {
  project: Project;
  answer: Answerer | undefined;
  archive: Archive;
  chronicle: Chronicle;
  totals: Totals;
  verdicts: Verdicts;
};

/** What can be asked of a campaign once its target is deployed. Questions outlive the search. */
export class Live {
  readonly target: Target;
  readonly cast: Cast;
  readonly #parts: LiveParts;
  readonly #steering: Steering;
  readonly #finder: BlockerFinder;
  /** Apart from the finder's, whose work takes longer. */
  readonly #examiner: Examiner;

  constructor(parts: LiveParts) {
    const { target, cast, answer, project } = parts;
    this.target = target;
    this.cast = cast;
    this.#parts = parts;
    this.#steering = new Steering(parts);
    this.#finder = new BlockerFinder(new Examiner(target, answer), project);
    this.#examiner = new Examiner(target, answer);
  }

  /** How many are at work. */
  get workers(): number {
    return this.#parts.chronicle.hasEnded ? 0 : this.#parts.crew.size;
  }

  hear(worker: number, news: News): void {
    if (news.type === "progress") this.#steering.keep(worker, news.progress);
    if (news.type === "discovery") this.#finder.keep(news.steps);
    if (news.type !== "witnesses") return;
    for (const [key, steps] of news.sequences) this.#finder.keep(steps, `${worker} ${key}`);
  }

  report(): Pick<CampaignReport, "injections" | "samples"> {
    const { verdicts, totals } = this.#parts;
    return {
      injections: this.#steering.injections(verdicts.tests, totals.points()),
      samples: this.#steering.samples(),
    };
  }

  inject(text: string): number {
    const { chronicle, totals } = this.#requireRunning();
    const id = this.#steering.inject(text, totals.points());
    chronicle.mark("injection", inert(text));
    return id;
  }

  clear(): void {
    this.#steering.clear(this.#parts.totals.points());
  }

  /** Without a name, it stops. */
  sample(name: string | undefined): Callable | undefined {
    if (name !== undefined) this.#requireRunning();
    return this.#steering.sample(name);
  }

  /** Has the workers replay the files that are new in the corpus's folder. */
  async reload(task: Task): Promise<{ added: number; total: number; note: string | undefined }> {
    const { archive, crew } = this.#requireRunning();
    const { saved, total, note } = await archive.reload(task);
    if (saved.length > 0) crew.tell({ type: "reload", saved });
    return { added: saved.length, total, note };
  }

  execute(text: string, withTrace: boolean, task: Task): Promise<Execution> {
    const stage = { ...this.#parts, examiner: this.#examiner, tests: this.#parts.verdicts.tests };
    return execute(stage, { text, withTrace }, task);
  }

  blockers(query: BlockerQuery, task: Task): Promise<Blockers> {
    const { totals, target } = this.#parts;
    const covered = (): Covered => ({ coverage: totals.coverage(), lines: totals.lines(target) });
    return this.#finder.find(covered, query, task);
  }

  async close(): Promise<void> {
    await Promise.all([this.#finder.close(), this.#examiner.close()]);
  }

  #requireRunning(): LiveParts {
    if (!this.#parts.chronicle.hasEnded) return this.#parts;
    throw new CupelError(
      "CAMPAIGN_ENDED",
      "The campaign has ended, so it cannot be steered. Start one with a large testLimit and a timeout. execute_sequence and show_blockers still work on this one.",
    );
  }
}
