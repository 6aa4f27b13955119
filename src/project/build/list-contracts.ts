import type { Abi } from "viem";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { compareCode } from "../bytecode/match.js";
import {
  type CompileJob,
  type Compiler,
  describeAnalysis,
  type Work,
  withoutCodeSettings,
} from "../compiler/compiler.js";
import { toDiagnostics } from "../compiler/diagnostics.js";
import type { OutputSelection } from "../compiler/standard-json.js";
import type { Source } from "../sources/source.js";
import type { Closure } from "../sources/source-tree.js";
import { toAbiItem } from "../syntax/abi-items.js";
import { Declarations } from "../syntax/declarations.js";
import type { Build, Declaration } from "../types.js";
import type { Builder } from "./builder.js";

/** How often a batch is analysed again without the files that failed. */
const MAX_ATTEMPTS = 4;

/** Selectors are without `0x`. */
export type ListedContract = Declaration & { abi: Abi; selectors: string[] };

/** The interface of every contract in the project and its imports, without generating code. */
export type ContractList = { contracts: ListedContract[]; freeItems: Abi };

/** Takes what current artifacts hold and analyses the rest in batches. Broken files are left out. */
export async function listProjectContracts(
  builder: Builder,
  everything: Closure,
): Promise<ContractList> {
  const contracts = new Map<string, ListedContract>();
  const batches = new Map<string, { entry: Source; closure: Closure }[]>();
  for (const entry of everything.sources) {
    builder.work.signal?.throwIfAborted();
    let isCovered = !entry.text.hasFreeDeclarations;
    for (const { name, kind } of entry.text.contracts) {
      const artifact = await builder.artifacts.current(entry, name, everything);
      const id = `${entry.name}:${name}`;
      if (!artifact) isCovered = false;
      else
        contracts.set(id, {
          id,
          name,
          kind,
          path: entry.name,
          abi: artifact.abi,
          selectors: artifact.selectors,
        });
    }
    if (isCovered) continue;
    try {
      const closure = await builder.tree.closure([entry]);
      const { version } = await builder.jobFor(entry, closure);
      // Files under different restrictions may have no profile in common.
      const key = JSON.stringify([version, builder.tree.restrict(closure.sources).settings]);
      const batch = batches.get(key) ?? [];
      batch.push({ entry, closure });
      batches.set(key, batch);
    } catch (error) {
      if (!(error instanceof CupelError)) throw error;
    }
  }
  const freeItems: Abi[number][] = [];
  for (const batch of batches.values()) {
    const analysis = await analyseWhatCompiles(builder, batch);
    for (const contract of analysis?.contracts ?? []) contracts.set(contract.id, contract);
    freeItems.push(...(analysis?.freeItems ?? []));
  }
  return { contracts: [...contracts.values()], freeItems };
}

async function analyseWhatCompiles(
  builder: Builder,
  batch: { entry: Source; closure: Closure }[],
): Promise<ContractList | undefined> {
  let remaining = batch;
  for (let attempt = 0; attempt < MAX_ATTEMPTS && remaining[0]; attempt++) {
    try {
      const closure = await builder.tree.closure(remaining.map(({ entry }) => entry));
      const { compiler, work } = builder;
      return await builder.withCompiler(remaining[0].entry, closure, (job) =>
        listInterfaces(compiler, job, work),
      );
    } catch (error) {
      if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
      const broken = toDiagnostics(error).flatMap(({ path }) => path ?? []);
      if (broken.length === 0) break;
      remaining = remaining.filter(
        ({ closure }) => !broken.some((path) => closure.imports.has(path)),
      );
    }
  }
  return undefined;
}

/** Writing out the AST is most of an analysis, so it is asked for only where no ABI will do. */
function listInterfaces(compiler: Compiler, job: CompileJob, work: Work): Promise<ContractList> {
  const { sources, imports } = job.closure;
  const plain = withoutCodeSettings(job);
  return compiler.cached(plain, "interfaces", work, async () => {
    work.progress?.(describeAnalysis(job));
    const selection: OutputSelection = { "*": { "*": ["abi", "evm.methodIdentifiers"] } };
    const withAst = new Set(sources.filter((s) => s.text.hasFreeDeclarations).map((s) => s.name));
    for (const name of withAst) {
      selection[name] = { "": ["ast"] };
      for (const imported of imports.get(name) ?? []) withAst.add(imported);
    }
    const output = await compiler.compile(plain, selection, work);
    const contracts = sources.flatMap(({ name: path, text }) =>
      text.contracts.map(({ name, kind }): ListedContract => {
        const { abi = [], evm } = output.contracts?.[path]?.[name] ?? {};
        const selectors = Object.values(evm?.methodIdentifiers ?? {});
        return { id: `${path}:${name}`, name, path, kind, abi, selectors };
      }),
    );
    const declarations = new Declarations(output);
    const free = declarations.atFileLevel("ErrorDefinition", "EventDefinition");
    return { contracts, freeItems: free.map((node) => toAbiItem(node, declarations)) };
  });
}

/** The contracts whose every selector is in some code, those with the most first. */
export function candidatesFor(runtimeCode: Hex, contracts: ListedContract[]): ListedContract[] {
  const digits = runtimeCode.toLowerCase();
  // solc pushes a selector without its leading zero bytes.
  const isPresent = (selector: string): boolean => digits.includes(selector.replace(/^(00)+/, ""));
  return contracts
    .filter(
      ({ kind, selectors }) => kind === "contract" || (kind === "library" && selectors.length > 0),
    )
    .filter(({ selectors }) => selectors.every(isPresent))
    .sort((a, b) => b.selectors.length - a.selectors.length);
}

/** The id of the one among `candidatesFor` some code whose build it is. */
export async function findMatch(
  runtimeCode: Hex,
  candidates: ListedContract[],
  build: (id: string) => Promise<Build | undefined>,
): Promise<string | undefined> {
  let match: ListedContract | undefined;
  for (const candidate of candidates) {
    // Only another with the same selectors could match better than what we have.
    if (match && candidate.selectors.length < match.selectors.length) break;
    const built = await build(candidate.id);
    const likeness = built ? compareCode(built.contract, runtimeCode) : "none";
    if (likeness === "exact") return candidate.id;
    if (likeness === "metadata") match ??= candidate;
  }
  return match?.id;
}
