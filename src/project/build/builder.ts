import { CupelError } from "../../primitives/errors.js";
import type { Artifacts } from "../artifacts/artifacts.js";
import { contractsAsFound } from "../artifacts/as-found.js";
import { describeLinked, findLinked } from "../bytecode/link.js";
import type { CompileJob, Compiler, Work } from "../compiler/compiler.js";
import { evmVersionFor } from "../compiler/settings.js";
import { NO_CODE } from "../compiler/standard-json.js";
import { allows, BUNDLED_VERSION } from "../compiler/versions.js";
import type { Source } from "../sources/source.js";
import type { Closure, SourceTree } from "../sources/source-tree.js";
import { distinctItems } from "../syntax/abi-items.js";
import { EMPTY_INDEX, type SourceIndex } from "../syntax/source-index.js";
import type { Build, Contract, Needs, SourceFile } from "../types.js";
import { type Analysis, analyse } from "./analysis.js";
import type { FileJob } from "./batches.js";
import { chooseJob } from "./choose-job.js";
import { compileAlone, compileFiles } from "./compile-files.js";
import type { Compiled } from "./generate.js";
import { parseSources } from "./parse.js";

type Built = {
  contracts: Contract[];
  freeItems: Analysis["freeItems"];
  indexes: SourceIndex[];
  notes?: string[];
};

/** A file, and its one contract that is wanted if not all are. */
export type Wanted = { source: Source; name?: string | undefined };

/** Builds for one request: from the project's artifacts where they serve, else with solc. */
export class Builder {
  readonly tree: SourceTree;
  readonly artifacts: Artifacts;
  readonly compiler: Compiler;
  readonly work: Work;

  constructor(tree: SourceTree, artifacts: Artifacts, compiler: Compiler, work: Work) {
    this.tree = tree;
    this.artifacts = artifacts;
    this.compiler = compiler;
    this.work = work;
  }

  /** For each wanted file, a build for each of its named contracts, or for all of them. */
  async build(wanted: Wanted[], needs: Needs): Promise<Build[][]> {
    const builds: Build[][] = [];
    const pending: { at: number; file: FileJob; targets: string[] }[] = [];
    for (const [at, { source: entry, name }] of wanted.entries()) {
      this.work.signal?.throwIfAborted();
      const names = name ? [name] : entry.text.contracts.map((contract) => contract.name);
      const targets = names.map((one) => `${entry.name}:${one}`);
      const closure = await this.tree.closure([entry]);
      const found = await this.#fromArtifacts(entry, closure, targets, needs);
      if (found) builds[at] = this.#assemble(found, closure, targets, needs);
      else {
        const job = await this.jobFor(entry, closure);
        const withCode = needs.bytecode || needs.sourceMaps ? targets : [];
        pending.push({
          at,
          file: { entry, job, targets: withCode, isTest: needs.isTest },
          targets,
        });
      }
    }
    const files = pending.map(({ file }) => file);
    for (const [index, built] of (await this.#fromSources(files, needs)).entries()) {
      const { at, file, targets } = pending[index] as (typeof pending)[number];
      builds[at] = this.#assemble(built, file.job.closure, targets, needs);
    }
    return builds;
  }

  /** A build from a compile that is given whole, in which the project has no part. */
  async buildJob(job: CompileJob, target: string, needs: Needs): Promise<Build | undefined> {
    const compiled = await compileAlone(this.compiler, { job, targets: [target] }, this.work);
    const built = this.#toBuilt(job, compiled, needs);
    const [build] = this.#assemble(built, job.closure, [target], needs);
    return build && { ...build, notes: [...this.work.notes, ...compiled.notes] };
  }

  #assemble(built: Built, closure: Closure, targets: string[], needs: Needs): Build[] {
    const { contracts, freeItems, indexes } = built;
    const items = [...contracts.flatMap(({ abi }) => abi), ...freeItems.map(({ item }) => item)];
    const declarations = distinctItems(
      items.filter((i) => i.type === "error" || i.type === "event"),
    );
    const getFile = (source: Source, i: number): SourceFile => {
      const importAs = this.tree.getImport(source);
      const file = { path: source.name, content: source.text.content };
      return { ...file, index: indexes[i] ?? EMPTY_INDEX, ...(importAs && { importAs }) };
    };
    const sources = needs.sourceMaps
      ? Object.fromEntries(closure.sources.map(getFile).entries())
      : undefined;
    const notes = [
      ...new Set([...this.tree.config.notes, ...this.work.notes, ...(built.notes ?? [])]),
    ];
    return contracts
      .filter(({ id }) => targets.includes(id))
      .map((contract) => {
        const linked = describeLinked(contract.creation, this.tree.config.settings.libraries);
        return { contract, contracts, declarations, sources, notes: [...notes, ...linked] };
      });
  }

  jobFor(entry: Source, closure: Closure): Promise<CompileJob> {
    return chooseJob(this, entry, closure);
  }

  /** Runs a job, with the bundled solc if the right one cannot be had and the pragmas allow that. */
  async withCompiler<Value>(
    entry: Source,
    closure: Closure,
    run: (job: CompileJob) => Promise<Value>,
  ): Promise<Value> {
    const job = await this.jobFor(entry, closure);
    try {
      return await run(job);
    } catch (error) {
      return run(this.#substitute(job, error));
    }
  }

  /** Throws the error, unless it is that the job's solc is lacking and the bundled one will do. */
  #substitute({ closure, version, settings }: CompileJob, error: unknown): CompileJob {
    if (!isUnavailable(error) || !allows(closure.sources, BUNDLED_VERSION)) throw error;
    this.work.notes.push(
      `solc ${version} could not be downloaded, so ${BUNDLED_VERSION} was used, which the pragmas allow. Its bytecode differs from the project's.`,
    );
    // A newer compiler would otherwise aim at a newer EVM than the project's does.
    const evmVersion = evmVersionFor(version, settings.evmVersion);
    return { closure, version: BUNDLED_VERSION, settings: { ...settings, evmVersion } };
  }

  async #fromSources(files: FileJob[], needs: Needs): Promise<Built[]> {
    const { compiler, work } = this;
    try {
      // Via IR, code can depend on what else is compiled with it. What is verified must not.
      const compiled = needs.fromSource
        ? await Promise.all(files.map((file) => compileAlone(compiler, file, work)))
        : await compileFiles(compiler, files, work);
      return files.map(({ job }, i) => this.#toBuilt(job, compiled[i] as Compiled, needs));
    } catch (error) {
      const lacking = isUnavailable(error) && error.context?.version;
      if (!files.some(({ job }) => job.version === lacking && lacking !== BUNDLED_VERSION))
        throw error;
      const substituted = files.map((file) =>
        file.job.version === lacking ? { ...file, job: this.#substitute(file.job, error) } : file,
      );
      return this.#fromSources(substituted, needs);
    }
  }

  #toBuilt(job: CompileJob, { analysis, code, notes }: Compiled, needs: Needs): Built {
    if (needs.storageLayout) this.#noteMissingLayouts(analysis, job.version);
    const evmVersion = evmVersionFor(job.version, job.settings.evmVersion);
    const contracts = analysis.contracts.map(
      ({ id, name, path, kind, abi, libraryFunctions, storageLayout }): Contract => ({
        id,
        name,
        path,
        kind,
        abi,
        ...(libraryFunctions && { libraryFunctions }),
        storageLayout,
        ...(code[id] ?? { creation: NO_CODE, runtime: NO_CODE }),
        compiler: { version: job.version, evmVersion },
        origin: "compiled",
        ...(job.settings.libraries && {
          linkedAt: findLinked(code[id]?.runtime, job.settings.libraries),
        }),
        ...(job.settings.appendCBOR === false && { lacksMetadata: true }),
      }),
    );
    return { contracts, freeItems: analysis.freeItems, indexes: analysis.indexes, notes };
  }

  async #fromArtifacts(
    entry: Source,
    closure: Closure,
    targets: string[],
    needs: Needs,
  ): Promise<Built | undefined> {
    if (needs.fromSource) return undefined;
    const found = await contractsAsFound(this.artifacts, closure, {
      targets,
      needs,
      restricted: this.tree.restrict(closure.sources),
    });
    if (!found) return undefined;
    const { contracts, lacksCode } = found;
    const lacksLayouts = needs.storageLayout && contracts.some((one) => !one.storageLayout);
    const lacksItems = closure.sources.some(({ text }) => text.hasFreeDeclarations);
    const lacksFunctions = contracts.some(
      ({ id, kind }) => kind === "library" && targets.includes(id),
    );
    const analysis =
      lacksLayouts || lacksItems || lacksCode || lacksFunctions
        ? await this.#analyseIfPossible(entry, closure, needs)
        : undefined;
    const byId = new Map(contracts.map((contract) => [contract.id, contract]));
    // Hardhat 3 writes no artifact for a dependency, so the code to create one may be missing.
    const isShort = analysis?.contracts.some(
      ({ id, creates }) => targets.includes(id) && creates.some((other) => !byId.has(other)),
    );
    if (isShort && (needs.bytecode || needs.sourceMaps)) return undefined;
    for (const analysed of analysis?.contracts ?? []) {
      const { id, name, path, kind, abi, libraryFunctions, storageLayout } = analysed;
      const { compiler, origin } = contracts[0] as Contract;
      const bare = { id, name, path, abi, compiler, origin, creation: NO_CODE, runtime: NO_CODE };
      byId.set(id, { ...bare, ...byId.get(id), kind, libraryFunctions, storageLayout });
    }
    const indexes = analysis?.indexes ?? (await this.#indexIfNeeded(entry, closure, needs));
    const notes = [
      "Used the project's build artifacts as found: their source hashes match, but cupel did not compile them.",
    ];
    return { contracts: [...byId.values()], freeItems: analysis?.freeItems ?? [], indexes, notes };
  }

  async #indexIfNeeded(entry: Source, closure: Closure, needs: Needs): Promise<SourceIndex[]> {
    if (!needs.sourceMaps) return [];
    try {
      return await parseSources(this.compiler, closure.sources, this.work);
    } catch (error) {
      if (!(error instanceof CupelError) || error.code !== "COMPILE_ERROR") throw error;
      // The syntax is older or newer than the bundled solc's.
      return (await this.#analyseIfPossible(entry, closure, needs))?.indexes ?? [];
    }
  }

  /** Artifacts are still of use on a machine that cannot get their compiler. */
  async #analyseIfPossible(
    entry: Source,
    closure: Closure,
    needs: Needs,
  ): Promise<Analysis | undefined> {
    try {
      return await this.withCompiler(entry, closure, async (job) => {
        const analysis = await analyse(this.compiler, job, this.work);
        if (needs.storageLayout) this.#noteMissingLayouts(analysis, job.version);
        return analysis;
      });
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      this.work.notes.push(`Only what the artifacts hold is known: ${error.message}`);
      return undefined;
    }
  }

  #noteMissingLayouts({ contracts }: Analysis, version: string): void {
    if (contracts.some(({ storageLayout }) => storageLayout)) return;
    this.work.notes.push(`solc ${version} gives no storage layout; that takes 0.5.13 or later.`);
  }
}

function isUnavailable(error: unknown): error is CupelError {
  return error instanceof CupelError && error.code === "COMPILER_UNAVAILABLE";
}
