import type { Inbox, Plan } from "../crew.js";
import type { Order } from "../messages.js";
import type { Step } from "../step.js";
import { Workers } from "../workers.js";

/** `judge` is called once the sequence has run, and whatever it broke has been reported. */
type Submission = { steps: Step[]; judge?: () => void };

const BATCH = 32;
/** Past the first, workers get no calls until it has caught up. Past the second, sequences are dropped. */
const [LONG_BACKLOG, LONGEST_BACKLOG] = [256, 10_000];

/**
 * The coordinator's own thread, which runs every sequence that comes over the wire. What it finds
 * new or broken is its own news: only that reaches the report, the disk and other workers.
 */
export class Referee {
  readonly #thread: Workers;
  readonly #urgent: Submission[] = [];
  readonly #backlog: Submission[] = [];
  #running: Submission[] = [];
  #wake: (() => void) | undefined;
  #relieved: (() => void)[] = [];
  #isFinishing = false;

  constructor(plan: Plan, inbox: Inbox) {
    const give = (): Promise<Step[][]> => this.#next();
    this.#thread = new Workers({ ...plan, count: 1 }, inbox, { first: 0, what: "sequences", give });
  }

  get ended(): Promise<unknown> {
    return this.#thread.ended;
  }

  /** Whether a sequence that may break a test has yet to be run. */
  get hasUnheard(): boolean {
    return [...this.#running, ...this.#urgent].some(({ judge }) => judge);
  }

  /** A sequence that may cover something new. */
  consider(steps: Step[]): void {
    if (this.#backlog.length < LONGEST_BACKLOG) this.#backlog.push({ steps });
    this.#wake?.();
  }

  /** A sequence of an earlier run, however many there are. */
  resume(steps: Step[]): void {
    this.#backlog.push({ steps });
  }

  /** A sequence that may break a test. It goes first, and is never dropped. */
  hear(steps: Step[], judge: () => void): void {
    this.#urgent.push({ steps, judge });
    this.#wake?.();
  }

  /** Settles when it is not far behind. */
  async caughtUp(): Promise<void> {
    if (this.#backlog.length > LONG_BACKLOG)
      await new Promise<void>((resolve) => this.#relieved.push(resolve));
  }

  /** It takes no part in the search, so orders that steer the search are not for it. */
  tell(order: Order, origin?: number): void {
    if (!["inject", "clear", "sample"].includes(order.type)) this.#thread.tell(order, origin);
  }

  /** It ends once it has run what it was given. */
  finish(): void {
    this.#isFinishing = true;
    this.#wake?.();
  }

  /** For when no test is open: then it has ended, and nothing is left to run a sequence for. */
  judgeAll(): void {
    for (const { judge } of [...this.#running.splice(0), ...this.#urgent.splice(0)]) judge?.();
  }

  dropBacklog(): void {
    this.#backlog.length = 0;
  }

  /** Cuts its shrinking short. */
  stop(): void {
    this.#thread.stop();
  }

  kill(): void {
    this.#thread.kill();
  }

  async #next(): Promise<Step[][]> {
    for (const { judge } of this.#running.splice(0)) judge?.();
    while (this.#urgent.length + this.#backlog.length === 0 && !this.#isFinishing) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    this.#running = (this.#urgent.length > 0 ? this.#urgent : this.#backlog).splice(0, BATCH);
    if (this.#backlog.length <= LONG_BACKLOG)
      for (const relieve of this.#relieved.splice(0)) relieve();
    return this.#running.map(({ steps }) => steps);
  }
}
