import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { Cache, contentKey } from "../../store/cache.js";
import type { CompilerSettings } from "../config/types.js";
import type { ProjectLocation } from "../sources/location.js";
import { formatRemapping } from "../sources/remappings.js";
import type { Closure } from "../sources/source-tree.js";
import { compileError, refuseLongChains } from "./diagnostics.js";
import { installedCompilers, type Solc } from "./installed.js";
import { compileNatively } from "./programs.js";
import { toSolcSettings } from "./settings.js";
import { SoljsonThread } from "./soljson-thread.js";
import type { OutputSelection, SolcOutput } from "./standard-json.js";
import { countParallelRuns, Turns } from "./turns.js";

/** Raise this when what we keep of a compile changes shape or meaning. */
const RESULT_FORMAT = 7;
const RETRY_DOWNLOAD_MS = 60_000;

/** What to compile, with which solc and how. */
export type CompileJob = {
  closure: Closure;
  version: string;
  settings: CompilerSettings;
  /** Settings in solc's own form, used as they are in place of `settings` and the remappings. */
  verbatim?: Record<string, unknown> | undefined;
};

/** For a compile that generates no code: how that would be optimised changes nothing it gives. */
export function withoutCodeSettings(job: CompileJob): CompileJob {
  return { ...job, settings: { evmVersion: job.settings.evmVersion } };
}

export function describeAnalysis({ closure, version }: CompileJob): string {
  return `Analysing ${count(closure.sources.length, "source file")} with solc ${version}`;
}

/** The key in the cache of what is made of a job for some purpose. */
export function computeKey(job: CompileJob, purpose: unknown): string {
  const { closure, version } = job;
  const settings = job.verbatim ?? job.settings;
  const sources = closure.sources.map(({ name, text }) => [name, text.digest]);
  return contentKey(RESULT_FORMAT, purpose, version, settings, closure.remappings, sources);
}

/** A request's task, and the notes for its user that the work adds to. */
export type Work = Task & { notes: string[] };

/** Finds, fetches and runs solc for one project, and keeps what is made from its output. */
export class Compiler {
  /** How many compiles may run at once. */
  readonly parallelRuns = countParallelRuns();
  readonly #reach: string;
  readonly #cache: Cache;
  readonly #thread = new SoljsonThread();
  readonly #closed = new AbortController();
  readonly #failedDownloads = new Map<string, { error: unknown; at: number }>();
  readonly #downloads = new Map<string, Promise<Solc>>();
  readonly #turns = new Turns(this.parallelRuns);

  constructor(place: ProjectLocation) {
    this.#reach = place.reach;
    this.#cache = new Cache(place.root);
  }

  async installedVersions(): Promise<string[]> {
    return (await installedCompilers(this.#reach)).map((solc) => solc.version);
  }

  /** What `make` gives for this job and purpose: from the cache, else made in its turn and kept. */
  async cached<Value>(
    job: CompileJob,
    purpose: unknown,
    work: Work,
    make: () => Promise<Value>,
  ): Promise<Value> {
    const key = computeKey(job, purpose);
    const known = await this.#cache.read<Value>(key);
    if (known !== undefined) return known;
    return this.#turns.take(key, this.#getSignal(work), async () => {
      const madeMeanwhile = await this.#cache.read<Value>(key);
      if (madeMeanwhile !== undefined) return madeMeanwhile;
      const value = await make();
      await this.#cache.write(key, value);
      return value;
    });
  }

  /** What is kept under a key of `computeKey`, if anything. */
  recall<Value>(key: string): Promise<Value | undefined> {
    return this.#cache.read<Value>(key);
  }

  keep(key: string, value: unknown): Promise<void> {
    return this.#cache.write(key, value);
  }

  /** Runs solc. Call it from the `make` of `cached`, which limits how many run at once. */
  async compile(
    job: CompileJob,
    outputSelection: OutputSelection,
    work: Work,
  ): Promise<SolcOutput> {
    const { closure, version, settings } = job;
    for (const source of closure.sources) refuseLongChains(source);
    const input = JSON.stringify({
      language: "Solidity",
      sources: Object.fromEntries(
        closure.sources.map((s) => [s.name, { content: s.text.content }]),
      ),
      settings: {
        ...(job.verbatim ?? {
          ...toSolcSettings(version, settings),
          remappings: closure.remappings.map(formatRemapping),
        }),
        outputSelection,
      },
    });
    const signal = this.#getSignal(work);
    const output = await this.#run(version, input, { ...work, signal });
    const errors = output.errors?.filter((message) => message.severity === "error") ?? [];
    if (errors.length > 0) throw compileError(version, errors, closure.sources);
    return output;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#turns.waitForRunning();
    await this.#thread.stop();
  }

  /** Tries each installed build of the version, then npm's: a binary may not suit this machine. */
  async #run(
    version: string,
    input: string,
    work: Work & { signal: AbortSignal },
  ): Promise<SolcOutput> {
    const { signal } = work;
    const builds = (await installedCompilers(this.#reach)).filter((s) => s.version === version);
    for (const { path } of builds.filter((solc) => solc.kind === "native")) {
      try {
        return JSON.parse(await compileNatively(path, input, signal));
      } catch {
        signal.throwIfAborted();
      }
    }
    const solc =
      builds.find(({ kind }) => kind === "soljson") ?? (await this.#downloadOnce(version, work));
    try {
      return JSON.parse(await this.#thread.compile(solc, input, signal));
    } catch (error) {
      signal.throwIfAborted();
      throw new CupelError(
        "COMPILE_ERROR",
        `solc ${version} crashed: ${sanitize(getErrorMessage(error))}. The sources may be too large or too deeply nested for it, or memory short (see cupel doctor); if not, delete ${solc.path} and install it again.`,
      );
    }
  }

  /** Compiles that run side by side share a download, but not its cancellation. */
  async #downloadOnce(version: string, work: Work): Promise<Solc> {
    const isShared = this.#downloads.has(version);
    const download = getOrInsert(this.#downloads, version, () =>
      this.#download(version, work).finally(() => this.#downloads.delete(version)),
    );
    return isShared ? download.catch(() => this.#download(version, work)) : download;
  }

  async #download(version: string, work: Work): Promise<Solc> {
    const failed = this.#failedDownloads.get(version);
    if (failed && Date.now() - failed.at < RETRY_DOWNLOAD_MS) throw failed.error;
    const { downloadSolc } = await import("./download.js");
    try {
      const solc = await downloadSolc(version, this.#reach, work);
      work.notes.push(`Downloaded solc ${version} from npm. It is kept for later runs.`);
      return solc;
    } catch (error) {
      if (error instanceof CupelError)
        this.#failedDownloads.set(version, { error, at: Date.now() });
      throw error;
    }
  }

  #getSignal({ signal }: Task): AbortSignal {
    return AbortSignal.any([this.#closed.signal, ...(signal ? [signal] : [])]);
  }
}
