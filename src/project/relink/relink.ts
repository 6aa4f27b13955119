// Compiles an edited file against what is known of its imports, which is most of the work otherwise.
// solc gets the imports without what the file cannot reach, and stubs for the contracts that it only
// calls or creates. The real code of those is then put in. Whatever is in doubt is compiled in full.

import { CupelError } from "../../primitives/errors.js";
import { ANALYSIS_OUTPUTS, type Analysis, summariseAnalysis } from "../build/analysis.js";
import type { FileJob } from "../build/batches.js";
import {
  CODE_OUTPUTS,
  type Compiled,
  type GeneratedCode,
  nameImmutables,
  needsOptimizerToFit,
  readCode,
  selectCode,
  withDependencies,
} from "../build/generate.js";
import type { Compiler, Work } from "../compiler/compiler.js";
import { evmVersionFor } from "../compiler/settings.js";
import type { OutputSelection, SolcOutput } from "../compiler/standard-json.js";
import type { Source } from "../sources/source.js";
import { EMPTY_INDEX, type SourceIndex } from "../syntax/source-index.js";
import type { Bytecode } from "../types.js";
import { hasMetadataHash, type KnownImports } from "./known-imports.js";
import { translateMetadataHash } from "./metadata.js";
import { getStubMark, prune } from "./prune.js";
import { type Replacements, replaceStubs } from "./replace-stubs.js";
import { findUsage } from "./usage.js";

type Code = GeneratedCode["code"];
type Named = { id: string; path: string; name: string };

/** One run of solc on the pruned sources. `stubs` are the imported contracts that it gave code for. */
type PrunedRun = { output: SolcOutput; sources: Source[]; own: Named[]; stubs: Named[] };

export async function relink(
  compiler: Compiler,
  file: FileJob,
  known: KnownImports,
  work: Work,
): Promise<Compiled | undefined> {
  const run = await compilePruned(compiler, file, known, work).catch((error) => {
    // The full compile reports it, in the words of the real sources.
    if (error instanceof CupelError && error.code === "COMPILE_ERROR") return undefined;
    throw error;
  });
  if (!run) return undefined;
  const { job, entry, targets } = file;
  const pruned = summariseAnalysis(run.output, run.sources);
  const analysis = mergeAnalyses(file, pruned, known);
  const wanted = withDependencies(analysis, targets);
  const order = job.closure.sources.map(({ name }) => name);
  const imported = selectCode(known.code, wanted, known.order, order);
  const stubbed = readCode(run.output, job, [...run.own, ...run.stubs]);
  const replacements = listReplacements(file, run, stubbed, known);
  if (!replacements) return undefined;

  const own: Code = {};
  for (const { id, path, name, creates } of wanted) {
    if (path !== entry.name && imported[id]) continue;
    const assembly = run.output.contracts?.[path]?.[name]?.evm?.legacyAssembly;
    const code = assembly && stubbed[id] && replaceStubs(assembly, stubbed[id], replacements);
    if (!code || creates.some((other) => !stubbed[other])) return undefined;
    own[id] = code;
  }
  const marks = known.analysis.contracts.flatMap(({ id, kind }) =>
    kind === "contract" ? getStubMark(id) : [],
  );
  const holdsStub = ({ creation }: Code[string]): boolean =>
    marks.some((mark) => creation.object.includes(mark));
  if (Object.values(own).some(holdsStub)) return undefined;
  nameImmutables(own, pruned);
  const code = { ...imported, ...own };
  return needsOptimizerToFit(job, code) ? undefined : { analysis, code, notes: [] };
}

async function compilePruned(
  compiler: Compiler,
  { job, entry, targets }: FileJob,
  known: KnownImports,
  work: Work,
): Promise<PrunedRun> {
  const imports = job.closure.sources.filter(({ name }) => name !== entry.name);
  const usage = findUsage(entry, imports);
  const sources = job.closure.sources.map((source) =>
    source.name === entry.name
      ? source
      : { ...source, text: { ...source.text, content: prune(source, usage) } },
  );
  const own = entry.text.contracts
    .map(({ name, kind }) => ({ id: `${entry.name}:${name}`, path: entry.name, name, kind }))
    .filter(
      ({ id, name, kind }) => targets.includes(id) || usage.created.has(name) || kind === "library",
    );
  const stubs = known.analysis.contracts.filter(
    ({ name, kind }) => usage.created.has(name) && (kind === "contract" || kind === "library"),
  );
  const selection: OutputSelection = {
    "*": { "": ["ast"] },
    [entry.name]: { "*": ANALYSIS_OUTPUTS["*"]["*"] },
  };
  for (const { path, name } of [...own, ...stubs]) {
    const more = path === entry.name ? ["metadata", "evm.legacyAssembly"] : [];
    selection[path] = { ...selection[path], [name]: [...CODE_OUTPUTS, ...more] };
  }
  const output = await compiler.compile(
    { ...job, closure: { ...job.closure, sources } },
    selection,
    work,
  );
  return { output, sources, own, stubs };
}

/** The file's own part is from the new run, and the rest from the full one. */
function mergeAnalyses({ job, entry }: FileJob, pruned: Analysis, known: KnownImports): Analysis {
  const { sources } = job.closure;
  const getOrigin = (path: string): Analysis => (path === entry.name ? pruned : known.analysis);
  const getIndex = ({ name }: Source, at: number): SourceIndex => {
    if (name !== entry.name)
      return known.analysis.indexes[known.order.indexOf(name)] ?? EMPTY_INDEX;
    // Its ids mean nothing among those of the other run.
    const index = pruned.indexes[at] ?? EMPTY_INDEX;
    return { ...index, definitions: index.definitions.map(({ resolved: _, ...rest }) => rest) };
  };
  return {
    contracts: sources.flatMap(({ name }) =>
      getOrigin(name).contracts.filter(({ path }) => path === name),
    ),
    freeItems: sources.flatMap(({ name }) =>
      getOrigin(name).freeItems.filter(({ path }) => path === name),
    ),
    immutables: {},
    indexes: sources.map(getIndex),
  };
}

function listReplacements(
  { job }: FileJob,
  { output, own, stubs }: PrunedRun,
  stubbed: Code,
  known: KnownImports,
): Replacements | undefined {
  const parts = new Map<string, Bytecode | undefined>();
  for (const { id } of stubs) {
    for (const side of ["creation", "runtime"] as const) {
      const digits = stubbed[id]?.[side].object.slice(2) ?? "";
      const real = known.code[id]?.[side];
      // Stubs that are alike cannot be told apart.
      if (parts.has(digits) && parts.get(digits)?.object !== real?.object) return undefined;
      parts.set(digits, real);
    }
  }
  const hashes: Replacements["hashes"] = [];
  for (const { id, path, name } of hasMetadataHash(job) ? own : []) {
    const code = stubbed[id]?.runtime.object ?? "0x";
    if (code === "0x") continue;
    const metadata = output.contracts?.[path]?.[name]?.metadata;
    const hash = metadata && translateMetadataHash(metadata, known.sourceHashes);
    if (!hash || !code.includes(hash.from)) return undefined;
    hashes.push(hash);
  }
  const { version, settings } = job;
  const evmVersion = evmVersionFor(version, settings.evmVersion) ?? "homestead";
  return { version, evmVersion, libraries: settings.libraries ?? {}, parts, hashes };
}
