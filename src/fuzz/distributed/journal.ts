import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { listEntries } from "../../project/sources/paths.js";
import { contentKey } from "../../store/cache.js";
import { describeNewer, newerFormat } from "../../store/format.js";
import { workingFolder } from "../../store/home.js";
import type { Target } from "../campaign/target.js";
import { CorpusFolder } from "../corpus/corpus-folder.js";
import { formatEntry, type SavedStep } from "../corpus/entry.js";
import type { TargetName } from "../generation/call.js";
import type { Step } from "../sequence/step.js";

/** The name of the folder. */
const FORMAT = "campaigns-1";

export type Resumed = { findings: SavedStep[][]; corpus: SavedStep[][] };

/**
 * What a coordinator needs to resume, as two corpora among the working files. A finding is kept from
 * the moment that it is believed, which `corpusDir` does only once it is shrunk.
 */
export class Journal {
  /** A later cupel's journal that was passed over, or else the first write that failed. */
  warning: string | undefined;
  readonly path: string;
  readonly #folders: Record<keyof Resumed, CorpusFolder>;
  readonly #target: Target;
  #writes: Promise<void> = Promise.resolve();

  static async open(root: string, target: Target): Promise<Journal> {
    const name = contentKey(target.build.contract.id, target.mode).slice(0, 16);
    const folder = await workingFolder(root, FORMAT);
    const journal = new Journal(join(folder, name), target);
    for (const sibling of listEntries(dirname(folder))) {
      const newer = newerFormat(sibling.name, FORMAT);
      if (!newer || !existsSync(join(dirname(folder), newer, name))) continue;
      journal.warning = `A journal of this campaign ${describeNewer(newer, FORMAT)}, so it was left alone. Upgrade cupel to resume from it.`;
    }
    return journal;
  }

  private constructor(path: string, target: Target) {
    this.path = path;
    this.#folders = {
      findings: new CorpusFolder(join(path, "findings")),
      corpus: new CorpusFolder(join(path, "corpus")),
    };
    this.#target = target;
  }

  async load(task: Task): Promise<Resumed> {
    const { findings, corpus } = this.#folders;
    return {
      findings: (await findings.load(task)).entries,
      corpus: (await corpus.load(task)).entries,
    };
  }

  keep(kind: keyof Resumed, steps: Step[], targetFunctions: TargetName[]): void {
    const { corpusDir, testMaxGas } = this.#target.config;
    if (steps.length === 0 || (kind === "corpus" && corpusDir !== undefined)) return;
    const subfolder = kind === "corpus" ? "coverage" : "reproducers";
    this.#writes = this.#writes
      .then(() =>
        this.#folders[kind].save(subfolder, formatEntry(steps, targetFunctions, testMaxGas)),
      )
      .catch((error) => {
        this.warning ??= `A restart would not resume this campaign. ${sanitize(getErrorMessage(error))}`;
      });
  }

  /** Settles when all that was kept so far is on disk. */
  written(): Promise<void> {
    return this.#writes;
  }
}
