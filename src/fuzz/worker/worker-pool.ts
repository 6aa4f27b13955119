import type { Task } from "../../primitives/task.js";
import type { Answerer } from "../../state/state-request.js";
import type { Assignment, News, Order } from "./messages.js";

export type Plan = Pick<Assignment, "target" | "seed" | "saved"> & {
  /** How many threads to start on this machine. */
  count: number;
  /** Gives the state of the fork, if there is one. */
  answer: Answerer | undefined;
};

/** Takes a worker's news. Workers are told apart by number. */
export type Inbox = (worker: number, news: News) => void;

/** The workers of a campaign, wherever they run. */
export type Crew = {
  /** Settles when every worker has ended. */
  readonly ended: Promise<unknown>;
  /** How many are at work. */
  readonly size: number;
  /** How many have taken part. */
  readonly total: number;
  /** To every worker but the one that it came from. */
  tell(order: Order, origin?: number): void;
  /** The workers shrink what they have found, report and end. */
  stop(): void;
  kill(): void;
};

/** Sets a crew to work. No news may come before it has settled. */
export type Hire = (plan: Plan, inbox: Inbox, task: Task) => Promise<Crew>;
