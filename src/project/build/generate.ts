import { byteLength } from "../../primitives/bytes.js";
import { formatSome } from "../../primitives/wording.js";
import { renumberSources } from "../bytecode/source-map.js";
import { type CompileJob, type Compiler, computeKey, type Work } from "../compiler/compiler.js";
import { toDiagnostics } from "../compiler/diagnostics.js";
import { type OutputSelection, type SolcOutput, toBytecode } from "../compiler/standard-json.js";
import { isVersionAtLeast } from "../compiler/versions.js";
import type { CompilerSettings } from "../config/types.js";
import type { Bytecode, Declaration } from "../types.js";
import type { AnalysedContract, Analysis } from "./analysis.js";

/** EIP-170. */
const MAX_CODE_BYTES = 24_576;
const MAX_NAMED = 5;

export const CODE_OUTPUTS = [
  ...["object", "sourceMap", "linkReferences"].map((field) => `evm.bytecode.${field}`),
  ...["object", "sourceMap", "linkReferences", "immutableReferences"].map(
    (field) => `evm.deployedBytecode.${field}`,
  ),
];

/** Code by contract id. Source maps number the files as the closure lists them. */
export type GeneratedCode = {
  code: Record<string, { creation: Bytecode; runtime: Bytecode }>;
  notes: string[];
  sourceHashes?: SourceHashes | undefined;
};

/** By name, what solc's metadata records of each source. */
export type SourceHashes = Record<string, unknown>;

export type Compiled = GeneratedCode & { analysis: Analysis };

/** Generates the code of some contracts, of those they create, and of the libraries to link. */
export function generateCode(
  compiler: Compiler,
  job: CompileJob,
  analysis: Analysis,
  targets: string[],
  work: Work,
  early?: Promise<GeneratedCode | undefined>,
): Promise<GeneratedCode> {
  const wanted = withDependencies(analysis, targets);
  if (wanted.length === 0) return Promise.resolve({ code: {}, notes: [] });
  return compiler.cached(job, getPurpose(wanted), work, async () => {
    work.progress?.(describeGeneration(job, wanted, targets));
    const guessed = narrowTo(await early, wanted);
    const fits = guessed && !needsOptimizerToFit(job, guessed.code);
    const generated = fits ? guessed : await generateWhatFits(compiler, job, wanted, work);
    nameImmutables(generated.code, analysis);
    return generated;
  });
}

/** What `generateCode` would give without running solc, if anything. */
export async function recallCode(
  compiler: Compiler,
  job: CompileJob,
  analysis: Analysis,
  targets: string[],
): Promise<GeneratedCode | undefined> {
  const wanted = withDependencies(analysis, targets);
  if (wanted.length === 0) return { code: {}, notes: [] };
  return compiler.recall(computeKey(job, getPurpose(wanted)));
}

/** Undefined unless it has all that is wanted. */
export function narrowTo(
  generated: GeneratedCode | undefined,
  wanted: AnalysedContract[],
): GeneratedCode | undefined {
  const entries = wanted.map(({ id }) => [id, generated?.code[id]]);
  return generated && entries.every(([, code]) => code)
    ? { ...generated, code: Object.fromEntries(entries) }
    : undefined;
}

function getPurpose(wanted: AnalysedContract[]): unknown {
  return ["code", wanted.map(({ id }) => id)];
}

export function describeGeneration(
  job: CompileJob,
  wanted: AnalysedContract[],
  targets: string[],
): string {
  const names = wanted.filter(({ id }) => targets.includes(id)).map(({ name }) => name);
  return `Compiling ${formatSome(names, MAX_NAMED, (name) => name.slice(0, 80))} with solc ${job.version}`;
}

export function nameImmutables(code: GeneratedCode["code"], { immutables }: Analysis): void {
  for (const { runtime } of Object.values(code))
    for (const range of runtime.immutables) Object.assign(range, immutables[range.id ?? ""]);
}

export function isTooDeep(error: unknown): boolean {
  return toDiagnostics(error).some(({ message }) => /too deep/i.test(message));
}

/** A Foundry project states `viaIR`, and its tests are expected to be large. */
export function needsOptimizerToFit(
  { settings }: CompileJob,
  code: GeneratedCode["code"],
): boolean {
  if (settings.optimizer !== undefined || settings.viaIR !== undefined) return false;
  return Object.values(code).some(({ runtime }) => byteLength(runtime.object) > MAX_CODE_BYTES);
}

export function withDependencies(
  { contracts }: Pick<Analysis, "contracts">,
  targets: string[],
): AnalysedContract[] {
  const hasCode = ({ kind }: AnalysedContract): boolean =>
    kind === "contract" || kind === "library";
  const byId = new Map(contracts.filter(hasCode).map((contract) => [contract.id, contract]));
  const ids = new Set(targets.filter((id) => byId.has(id)));
  if (ids.size === 0) return [];
  for (const { id, isLinked } of contracts) if (isLinked) ids.add(id);
  for (const id of ids) for (const created of byId.get(id)?.creates ?? []) ids.add(created);
  return [...byId.values()].filter(({ id }) => ids.has(id));
}

/**
 * Unoptimised code maps best to its source, so it is the default. Where the project has not said
 * otherwise, code that is too large or too deep for the stack gets the optimizer, then the IR.
 */
async function generateWhatFits(
  compiler: Compiler,
  job: CompileJob,
  wanted: AnalysedContract[],
  work: Work,
): Promise<GeneratedCode> {
  const { optimizer, viaIR } = job.settings;
  const retry = async (change: CompilerSettings, note: string): Promise<GeneratedCode> => {
    work.progress?.(`Compiling again, ${change.viaIR ? "via IR" : "with the optimizer"}`);
    const settings = { ...job.settings, ...change };
    const { code, notes } = await generateWhatFits(compiler, { ...job, settings }, wanted, work);
    return { code, notes: notes.length > 0 ? notes : [note] };
  };
  let generated: GeneratedCode;
  try {
    generated = await generateOnce(compiler, job, wanted, work);
  } catch (error) {
    if (!isTooDeep(error)) throw error;
    if (optimizer === undefined) {
      return retry(
        { optimizer: true },
        "Compiled with the optimizer: the stack was too deep without.",
      );
    }
    if (viaIR !== undefined || !optimizer || !isVersionAtLeast(job.version, "0.8.13")) throw error;
    return retry({ viaIR: true }, "Compiled via IR, optimised: the stack was too deep without.");
  }
  if (!needsOptimizerToFit(job, generated.code)) return generated;
  const note = "Compiled with the optimizer: the code was too large to deploy without.";
  return retry({ optimizer: true }, note);
}

/** Without the cache, and with the settings as they are. */
export async function generateOnce(
  compiler: Compiler,
  job: CompileJob,
  wanted: Declaration[],
  work: Work,
): Promise<GeneratedCode> {
  const selection: OutputSelection = {};
  // That of a contract whose file nothing imports covers all the sources of a compile of one file.
  const imported = new Set([...job.closure.imports.values()].flat());
  const outer = wanted.find(({ path }) => !imported.has(path));
  for (const contract of wanted) {
    const outputs = contract === outer ? [...CODE_OUTPUTS, "metadata"] : CODE_OUTPUTS;
    selection[contract.path] = { ...selection[contract.path], [contract.name]: outputs };
  }
  const output = await compiler.compile(job, selection, work);
  const metadata = outer && output.contracts?.[outer.path]?.[outer.name]?.metadata;
  const sourceHashes = metadata && !job.verbatim ? JSON.parse(metadata).sources : undefined;
  return { code: readCode(output, job, wanted), notes: [], sourceHashes };
}

export function readCode(
  output: SolcOutput,
  job: CompileJob,
  wanted: Omit<Declaration, "kind">[],
): GeneratedCode["code"] {
  const names = new Map(Object.entries(output.sources ?? {}).map(([name, { id }]) => [id, name]));
  const order = job.closure.sources.map(({ name }) => name);
  const code: GeneratedCode["code"] = {};
  for (const { id, path, name } of wanted) {
    const evm = output.contracts?.[path]?.[name]?.evm;
    code[id] = {
      creation: renumberSources(toBytecode(evm?.bytecode), names, order),
      runtime: renumberSources(toBytecode(evm?.deployedBytecode), names, order),
    };
  }
  return code;
}

/** The code of some contracts, with the files of its source maps numbered `to` in place of `from`. */
export function selectCode(
  code: GeneratedCode["code"],
  wanted: { id: string }[],
  from: string[],
  to: string[],
): GeneratedCode["code"] {
  const names = new Map(from.entries());
  const entries = wanted.flatMap(({ id }) => {
    const one = code[id];
    if (!one) return [];
    const creation = renumberSources(one.creation, names, to);
    return [[id, { creation, runtime: renumberSources(one.runtime, names, to) }]];
  });
  return Object.fromEntries(entries);
}
