// Compiles many files in few runs of solc. Each gets what a compile of its own would give.

import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { sanitize } from "../../primitives/sanitize.js";
import { type Compiler, computeKey, type Work } from "../compiler/compiler.js";
import { toDiagnostics } from "../compiler/diagnostics.js";
import { canRelink, keepImports, recallImports } from "../relink/known-imports.js";
import { EMPTY_INDEX } from "../syntax/source-index.js";
import { type Analysis, analyse, analyseOnce, recallAnalysis } from "./analysis.js";
import { type FileJob, mergeJobs, planBatches } from "./batches.js";
import { generateEarly } from "./early-code.js";
import {
  type Compiled,
  describeGeneration,
  type GeneratedCode,
  generateCode,
  generateOnce,
  isTooDeep,
  nameImmutables,
  narrowTo,
  needsOptimizerToFit,
  recallCode,
  selectCode,
  withDependencies,
} from "./generate.js";

/** `order` has the names of the sources, as the analysis and the source maps number them. */
type Batch = { analysis: Analysis; code: GeneratedCode["code"]; order: string[] };

/** Kept for each file: the key of the batch that holds it. So an edit costs only the files it touches. */
type BatchPointer = { key: string; targets: string[] };

/** With `hasSpareCore`, nothing else of the request is being compiled. */
type CompileWork = Work & { hasSpareCore?: boolean };

/** `targets` are the contracts whose code is wanted. */
export async function compileAlone(
  compiler: Compiler,
  { job, targets }: Omit<FileJob, "entry">,
  work: CompileWork,
): Promise<Compiled> {
  const analysing = analyse(compiler, job, work);
  const early = work.hasSpareCore ? generateEarly(compiler, job, targets, work) : undefined;
  const analysis = await analysing;
  return { analysis, ...(await generateCode(compiler, job, analysis, targets, work, early)) };
}

/** In order. The first failure stops the other compiles. */
export async function compileFiles(
  compiler: Compiler,
  files: FileJob[],
  given: Work,
): Promise<Compiled[]> {
  const results = new Map<FileJob, Compiled>();
  const batches = new Map<string, Promise<Batch | undefined>>();
  for (const file of files) {
    given.signal?.throwIfAborted();
    const known =
      (await recallAlone(compiler, file)) ?? (await recallPart(compiler, file, batches));
    if (known) results.set(file, known);
  }
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(given.signal ? [given.signal] : [])]);
  const missing = files.filter((file) => !results.has(file));
  const plan = planBatches(missing, compiler.parallelRuns);
  const work = { ...given, signal, hasSpareCore: plan.length === 1 };
  const runs = plan.map(async (members) => {
    const batch = members.length > 1 ? await compileBatch(compiler, members, work) : undefined;
    for (const file of members)
      results.set(
        file,
        (batch && getPart(batch, file)) ?? (await compileEdited(compiler, file, work)),
      );
  });
  await Promise.all(runs).finally(() => failed.abort());
  return files.map((file) => results.get(file) as Compiled);
}

/** The first compile of a test is a full one. While its imports stay as they are, later ones are not. */
async function compileEdited(
  compiler: Compiler,
  file: FileJob,
  work: CompileWork,
): Promise<Compiled> {
  if (!file.isTest || !canRelink(file)) return compileAlone(compiler, file, work);
  const { job, entry, targets } = file;
  const known = await recallImports(compiler, file);
  const relinked =
    known &&
    (await compiler.cached(job, ["relinked", targets], work, async () => {
      work.progress?.(`Compiling only ${sanitize(entry.name, 200)} with solc ${job.version}`);
      const { relink } = await import("../relink/relink.js");
      return (await relink(compiler, file, known, work)) ?? null;
    }));
  if (relinked) return relinked;
  const compiled = await compileAlone(compiler, file, work);
  await keepImports(compiler, file, compiled, known);
  return compiled;
}

async function recallAlone(
  compiler: Compiler,
  { job, targets }: FileJob,
): Promise<Compiled | undefined> {
  const analysis = await recallAnalysis(compiler, job);
  const generated = analysis && (await recallCode(compiler, job, analysis, targets));
  return generated && { analysis, ...generated };
}

async function recallPart(
  compiler: Compiler,
  file: FileJob,
  batches: Map<string, Promise<Batch | undefined>>,
): Promise<Compiled | undefined> {
  const pointer = await compiler.recall<BatchPointer>(getPointerKey(file));
  if (!pointer || !file.targets.every((id) => pointer.targets.includes(id))) return undefined;
  const batch = await getOrInsert(batches, pointer.key, () => compiler.recall<Batch>(pointer.key));
  return batch && getPart(batch, file);
}

function getPointerKey({ job, entry, targets }: FileJob): string {
  return computeKey(job, ["batch of", entry.name, targets.length > 0]);
}

/** Undefined if the files may fare better one by one. */
async function compileBatch(
  compiler: Compiler,
  files: FileJob[],
  work: CompileWork,
): Promise<Batch | undefined> {
  const job = mergeJobs(files);
  const targets = files.flatMap((file) => file.targets);
  const purpose = ["batch", targets];
  try {
    const batch = await compiler.cached(job, purpose, work, async (): Promise<Batch> => {
      const early = work.hasSpareCore ? generateEarly(compiler, job, targets, work) : undefined;
      const analysis = await analyseOnce(compiler, job, work);
      const order = job.closure.sources.map(({ name }) => name);
      const wanted = withDependencies(analysis, targets);
      if (wanted.length === 0) return { analysis, code: {}, order };
      work.progress?.(describeGeneration(job, wanted, targets));
      const { code } =
        narrowTo(await early, wanted) ?? (await generateOnce(compiler, job, wanted, work));
      nameImmutables(code, analysis);
      return { analysis, code, order };
    });
    const key = computeKey(job, purpose);
    for (const file of files) {
      const own = targets.filter((id) => id.startsWith(`${file.entry.name}:`));
      await compiler.keep(getPointerKey(file), { key, targets: own } satisfies BatchPointer);
    }
    return batch;
  } catch (error) {
    if (!(error instanceof CupelError) || error.code !== "COMPILE_ERROR") throw error;
    const { optimizer, viaIR } = job.settings;
    const mayRetry = isTooDeep(error) && (optimizer === undefined || viaIR === undefined);
    // A crash may be for lack of memory, and an error without a place does not tell whose it is.
    if (mayRetry || !toDiagnostics(error).some(({ path }) => path)) return undefined;
    throw error;
  }
}

/** Undefined if the file would get other settings alone. */
function getPart(
  { analysis, code, order }: Batch,
  { job, targets }: FileJob,
): Compiled | undefined {
  const names = job.closure.sources.map(({ name }) => name);
  const isOwn = ({ path }: { path: string }): boolean => job.closure.imports.has(path);
  const part: Analysis = {
    ...analysis,
    contracts: analysis.contracts.filter(isOwn),
    freeItems: analysis.freeItems.filter(isOwn),
    indexes: names.map((name) => analysis.indexes[order.indexOf(name)] ?? EMPTY_INDEX),
  };
  const own = selectCode(code, withDependencies(part, targets), order, names);
  return needsOptimizerToFit(job, own) ? undefined : { analysis: part, code: own, notes: [] };
}
