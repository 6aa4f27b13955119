import { join } from "node:path";
import { messageOf } from "../../errors.js";
import { contentKey } from "../../store/cache.js";
import { workingFolder } from "../../store/home.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import type { ActionName } from "../messages.js";
import { CorpusFolder, type Shelf } from "../saved/corpus-folder.js";
import { formatEntry, type SavedStep } from "../saved/entry.js";
import type { Step } from "../step.js";
import type { Target } from "../target.js";

/**
 * What a coordinator needs to resume, as a corpus among the working files. A finding is kept from
 * the moment that it is believed, which `corpusDir` does only once it is shrunk.
 */
export class Journal {
  /** The first write that failed. */
  warning: string | undefined;
  readonly #folder: CorpusFolder;
  readonly #target: Target;
  #writes: Promise<void> = Promise.resolve();

  static async open(root: string, target: Target): Promise<Journal> {
    const name = contentKey(target.build.contract.id, target.mode).slice(0, 16);
    return new Journal(join(await workingFolder(root, "campaigns-1"), name), target);
  }

  private constructor(path: string, target: Target) {
    this.#folder = new CorpusFolder(path);
    this.#target = target;
  }

  get path(): string {
    return this.#folder.path;
  }

  /** Findings come first. */
  async load(task: Task): Promise<SavedStep[][]> {
    return (await this.#folder.load(task)).entries;
  }

  keep(shelf: Shelf, steps: Step[], actions: ActionName[]): void {
    const { corpusDir, testMaxGas } = this.#target.config;
    if (steps.length === 0 || (shelf === "coverage" && corpusDir !== undefined)) return;
    this.#writes = this.#writes
      .then(() => this.#folder.save(shelf, formatEntry(steps, actions, testMaxGas)))
      .catch((error) => {
        this.warning ??= `A restart would not resume this campaign. ${inert(messageOf(error))}`;
      });
  }

  /** Settles when all that was kept so far is on disk. */
  written(): Promise<void> {
    return this.#writes;
  }
}
