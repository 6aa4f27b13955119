import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import { writeAtomically } from "../../store/atomic.js";
import type { FuzzConfig } from "../config/config.js";
import {
  CorpusFolder,
  createFolder,
  type LoadedCorpus,
  loadingNote,
  type Subfolder,
} from "../corpus/corpus-folder.js";
import { formatEntry, type SavedStep } from "../corpus/entry.js";
import { saveCoverage } from "../coverage/files.js";
import type { FileCoverage } from "../coverage/lines.js";
import type { TargetName } from "../generation/call.js";
import type { Step } from "../sequence/step.js";
import type { Finding } from "./finding.js";

/** What a campaign keeps on disk: its corpus and its coverage. A failed write costs no verdict. */
export class CampaignFiles {
  /** The first write that failed. */
  warning: string | undefined;
  readonly #config: FuzzConfig;
  readonly #corpus: CorpusFolder | undefined;
  #loaded: LoadedCorpus = { entries: [], skipped: new Map() };
  #page: string | undefined;
  #writes: Promise<unknown> = Promise.resolve();

  constructor(config: FuzzConfig) {
    this.#config = config;
    this.#corpus = config.corpusDir === undefined ? undefined : new CorpusFolder(config.corpusDir);
  }

  /** Gives the saved sequences, reproducers first. */
  async open(task: Task): Promise<SavedStep[][]> {
    for (const setting of ["corpusDir", "coverageDir"] as const) {
      const folder = this.#config[setting];
      if (folder !== undefined) await createFolder(folder, setting);
    }
    if (this.#corpus) this.#loaded = await this.#corpus.load(task);
    return this.#loaded.entries;
  }

  /** The sequences that others have saved since, and how many there are in all. */
  async reload(
    task: Task,
  ): Promise<{ saved: SavedStep[][]; total: number; note: string | undefined }> {
    if (!this.#corpus) {
      const message =
        "This campaign has no corpus directory to reload from. Start one with corpusDir.";
      throw new CupelError("INVALID_CONFIG", message);
    }
    const loaded = await this.#corpus.load(task);
    const note = loaded.skipped.size > 0 ? loadingNote(loaded, []) : undefined;
    return { saved: loaded.entries, total: this.#corpus.size, note };
  }

  /** What became of the saved sequences, given those that the workers found unfit. */
  account(unfit: string[]): string | undefined {
    const note = loadingNote(this.#loaded, unfit);
    this.#loaded.entries = [];
    return note;
  }

  keep(subfolder: Subfolder, steps: Step[], targetFunctions: TargetName[]): void {
    const corpus = this.#corpus;
    if (!corpus || steps.length === 0) return;
    this.#write(() =>
      corpus.save(subfolder, formatEntry(steps, targetFunctions, this.#config.testMaxGas)),
    );
  }

  /** Writes the finding's Foundry test beside its reproducer. */
  keepTest(finding: Finding): void {
    const corpus = this.#corpus;
    if (!corpus) return;
    this.#write(async () => {
      const { foundryTest } = await import("../export/foundry-test.js");
      const { replay, formatter } = finding;
      const entry = formatEntry(replay.steps, formatter.targetFunctions, this.#config.testMaxGas);
      await corpus.saveTest(entry, foundryTest(finding));
    });
  }

  /** Does work for the coverage files ahead of time, if there are to be any. */
  prepare(work: () => unknown): void {
    const { coverageDir, corpusDir, coverageFormats } = this.#config;
    if ((coverageDir ?? corpusDir) !== undefined && coverageFormats.length > 0)
      this.#write(async () => void (await work()));
  }

  /** Waits for every write. Gives the coverage files, which need `lines` only if there are any. */
  async close(root: string, lines: (() => FileCoverage[]) | undefined): Promise<string[]> {
    const { coverageDir, corpusDir, coverageFormats } = this.#config;
    const folder = coverageDir ?? corpusDir;
    let paths: string[] = [];
    if (lines && folder !== undefined && coverageFormats.length > 0) {
      this.#write(async () => {
        const saved = await saveCoverage(lines(), { folder, root, formats: coverageFormats });
        if (coverageFormats.includes("html")) this.#page = `${saved.stem}.html`;
        paths = saved.paths;
      });
    }
    await this.#writes;
    return paths;
  }

  /** After `close`. Gives the page's path, if one is wanted and could be written. */
  async keepPage(draw: () => Promise<string>): Promise<string | undefined> {
    const path = this.#page;
    let written: string | undefined;
    if (path === undefined) return undefined;
    this.#write(async () => {
      await writeAtomically(path, await draw());
      written = path;
    });
    await this.#writes;
    return written;
  }

  #write(work: () => Promise<void>): void {
    this.#writes = this.#writes.then(work).catch((error) => {
      this.warning ??= getErrorMessage(error);
    });
  }
}
