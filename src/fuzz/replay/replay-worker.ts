import type { Task } from "../../primitives/task.js";
import type { Answerer, Question } from "../../state/state-request.js";
import { EngineThread } from "../../threads/worker-thread.js";
import type { Target } from "../campaign/target.js";
import type { InquiryOrders } from "./replay-service.js";

export type Ask = <Name extends keyof InquiryOrders>(
  name: Name,
  ...args: Parameters<InquiryOrders[Name]>
) => Promise<ReturnType<InquiryOrders[Name]>>;

const IDLE_MS = 120_000;
/** A server keeps dozens of campaigns, and a thread holds tens of megabytes. */
const MAX_IDLE = 4;

/** The examiners whose threads wait for a question, the longest first. */
const idle = new Set<Examiner>();

const noFork: Answerer = () => Promise.reject(new Error("state was asked for without a fork"));

/** A thread with its own deployment, so that no question waits for a worker or disturbs one. */
export class Examiner {
  readonly #target: Target;
  readonly #answer: Answerer;
  #thread: EngineThread<InquiryOrders, Question> | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #expiry: NodeJS.Timeout | undefined;

  constructor(target: Target, answer: Answerer = noFork) {
    this.#target = target;
    this.#answer = answer;
  }

  /** One at a time. `isNew` says that the thread knows nothing of earlier work. */
  consult<T>(task: Task, work: (ask: Ask, isNew: boolean) => Promise<T>): Promise<T> {
    const result = this.#turn.then(() => this.#take(task, work));
    this.#turn = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#wake();
    await this.#thread?.end();
  }

  async #take<T>({ signal }: Task, work: (ask: Ask, isNew: boolean) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    this.#wake();
    const kept = this.#thread?.isAlive ? this.#thread : undefined;
    const thread = kept ?? new EngineThread<InquiryOrders, Question>("fuzz/replay/main.js");
    const ask: Ask = (name, ...args) => thread.order(name, args, this.#answer);
    const end = (): void => void thread.end();
    this.#thread = thread;
    signal?.addEventListener("abort", end);
    try {
      if (!kept) await ask("open", this.#target);
      return await work(ask, !kept);
    } catch (error) {
      // Its engine may have been left in mid-transaction.
      end();
      throw error;
    } finally {
      signal?.removeEventListener("abort", end);
      this.#rest();
    }
  }

  #rest(): void {
    this.#expiry = setTimeout(() => void this.close(), IDLE_MS).unref();
    const [longest] = idle.add(this);
    if (idle.size > MAX_IDLE) void longest?.close();
  }

  #wake(): void {
    clearTimeout(this.#expiry);
    idle.delete(this);
  }
}
