import { renumberSources } from "../bytecode/source-map.js";
import type { CompileJob, Compiler, Work } from "../compiler/compiler.js";
import { toDiagnostics } from "../compiler/diagnostics.js";
import { type OutputSelection, toBytecode } from "../compiler/standard-json.js";
import { isVersionAtLeast } from "../compiler/versions.js";
import type { CompilerSettings } from "../config/types.js";
import type { Bytecode } from "../types.js";
import type { AnalysedContract, Analysis } from "./analysis.js";

/** EIP-170. */
const MAX_CODE_BYTES = 24_576;

const OUTPUTS = [
  ...["object", "sourceMap", "linkReferences"].map((field) => `evm.bytecode.${field}`),
  ...["object", "sourceMap", "linkReferences", "immutableReferences"].map(
    (field) => `evm.deployedBytecode.${field}`,
  ),
];

/** Code by contract id. Source maps number the files as the closure lists them. */
export type GeneratedCode = {
  code: Record<string, { creation: Bytecode; runtime: Bytecode }>;
  notes: string[];
};

/** Generates the code of some contracts, of those they create, and of the libraries to link. */
export function generateCode(
  compiler: Compiler,
  job: CompileJob,
  analysis: Analysis,
  targets: string[],
  work: Work,
): Promise<GeneratedCode> {
  const wanted = withDependencies(analysis, targets);
  if (wanted.length === 0) return Promise.resolve({ code: {}, notes: [] });
  const ids = wanted.map(({ id }) => id);
  return compiler.cached(job, ["code", ids], work, async () => {
    const names = wanted.filter(({ id }) => targets.includes(id)).map(({ name }) => name);
    work.progress?.(`Compiling ${names.join(", ").slice(0, 200)} with solc ${job.version}`);
    const generated = await generateWhatFits(compiler, job, wanted, work);
    for (const { runtime } of Object.values(generated.code)) {
      for (const range of runtime.immutables)
        Object.assign(range, analysis.immutables[range.id ?? ""]);
    }
    return generated;
  });
}

function withDependencies({ contracts }: Analysis, targets: string[]): AnalysedContract[] {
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
  let code: GeneratedCode["code"];
  try {
    code = await generateOnce(compiler, job, wanted, work);
  } catch (error) {
    if (!toDiagnostics(error).some(({ message }) => /too deep/i.test(message))) throw error;
    if (optimizer === undefined) {
      return retry(
        { optimizer: true },
        "Compiled with the optimizer: the stack was too deep without.",
      );
    }
    if (viaIR !== undefined || !optimizer || !isVersionAtLeast(job.version, "0.8.13")) throw error;
    return retry({ viaIR: true }, "Compiled via IR, optimised: the stack was too deep without.");
  }
  const isTooLarge = Object.values(code).some(
    (c) => c.runtime.object.length / 2 - 1 > MAX_CODE_BYTES,
  );
  // A Foundry project states `viaIR`, and its tests are expected to be large.
  if (!isTooLarge || optimizer !== undefined || viaIR !== undefined) return { code, notes: [] };
  const note = "Compiled with the optimizer: the code was too large to deploy without.";
  return retry({ optimizer: true }, note);
}

async function generateOnce(
  compiler: Compiler,
  job: CompileJob,
  wanted: AnalysedContract[],
  work: Work,
): Promise<GeneratedCode["code"]> {
  const selection: OutputSelection = {};
  for (const { path, name } of wanted) selection[path] = { ...selection[path], [name]: OUTPUTS };
  const output = await compiler.compile(job, selection, work);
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
