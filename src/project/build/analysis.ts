import type { ContractDefinition, FunctionDefinition } from "solidity-ast";
import type { Abi } from "viem";
import {
  type CompileJob,
  type Compiler,
  computeKey,
  describeAnalysis,
  type Work,
  withoutCodeSettings,
} from "../compiler/compiler.js";
import type { SolcContract, SolcOutput } from "../compiler/standard-json.js";
import type { Source } from "../sources/source.js";
import { toAbiItem, toLibraryFunction } from "../syntax/abi-items.js";
import { Declarations, type Member } from "../syntax/declarations.js";
import { indexSources } from "../syntax/indexer/index-source.js";
import { Namespaces } from "../syntax/namespaces.js";
import { getTypeString } from "../syntax/nodes.js";
import type { SourceIndex } from "../syntax/source-index.js";
import { TypeTable } from "../syntax/type-table.js";
import { Usages } from "../syntax/usage.js";
import type { Contract, Declaration, StorageLayout, StorageType } from "../types.js";

export const ANALYSIS_OUTPUTS = {
  "*": { "": ["ast"], "*": ["abi", "storageLayout", "evm.methodIdentifiers"] },
};

/** What solc knows of a contract before it generates code. */
export type AnalysedContract = Declaration & {
  abi: Abi;
  libraryFunctions?: Contract["libraryFunctions"];
  storageLayout?: StorageLayout | undefined;
  /** The ids of the contracts whose code it holds, in order to create them. */
  creates: string[];
  /** Whether it is a library that is deployed on its own and linked. */
  isLinked: boolean;
};

export type Analysis = {
  contracts: AnalysedContract[];
  /** Errors and events declared outside contracts. */
  freeItems: { path: string; item: Abi[number] }[];
  /** By the id that bytecode refers to them by. */
  immutables: Record<string, { name: string; type: StorageType }>;
  /** One for each source, in the closure's order. */
  indexes: SourceIndex[];
};

/** A compile without code generation, which takes a small part of the time of a full one. */
export function analyse(compiler: Compiler, job: CompileJob, work: Work): Promise<Analysis> {
  const plain = withoutCodeSettings(job);
  return compiler.cached(plain, "analysis", work, () => analyseOnce(compiler, job, work));
}

export function recallAnalysis(compiler: Compiler, job: CompileJob): Promise<Analysis | undefined> {
  return compiler.recall(computeKey(withoutCodeSettings(job), "analysis"));
}

/** Without the cache. */
export async function analyseOnce(
  compiler: Compiler,
  job: CompileJob,
  work: Work,
): Promise<Analysis> {
  work.progress?.(describeAnalysis(job));
  const output = await compiler.compile(withoutCodeSettings(job), ANALYSIS_OUTPUTS, work);
  return summariseAnalysis(output, job.closure.sources);
}

export function summariseAnalysis(output: SolcOutput, sources: Source[]): Analysis {
  const declarations = new Declarations(output);
  const indexes = indexSources(sources, output, declarations);
  const files = sources.map(({ name }, i) => ({ path: name, index: indexes[i] as SourceIndex }));
  const namespaces = new Namespaces(declarations, new Usages(files));
  const contracts = declarations.all("ContractDefinition").map((node): AnalysedContract => {
    const [path, name] = [declarations.getPath(node), node.name];
    const compiled = output.contracts?.[path]?.[name] ?? {};
    const creates = declarations
      .lineage(node)
      .flatMap((base) => declarations.getContracts(base.contractDependencies ?? []))
      .map((other) => declarations.contractId(other));
    const linked = node.contractKind === "library" ? node.nodes.filter(isCallable) : [];
    return {
      id: declarations.contractId(node),
      name,
      path,
      kind: getKind(node),
      abi: compiled.abi ?? [],
      storageLayout: namespaces.addTo(describeLayout(compiled.storageLayout, declarations), node),
      creates,
      isLinked: linked.length > 0,
      ...(linked.length > 0 && { libraryFunctions: bySelector(linked, compiled, declarations) }),
    };
  });
  const free = declarations.atFileLevel("ErrorDefinition", "EventDefinition");
  const freeItems = free.map((node) => ({
    path: declarations.getPath(node),
    item: toAbiItem(node, declarations),
  }));
  return { contracts, freeItems, immutables: immutablesIn(declarations), indexes };
}

function bySelector(
  functions: FunctionDefinition[],
  { evm }: SolcContract,
  declarations: Declarations,
): Contract["libraryFunctions"] {
  const signatures = Object.entries(evm?.methodIdentifiers ?? {});
  const entries = functions.flatMap((node) => {
    // Before 0.6 the AST has no selectors, and only a name without overloads tells.
    const [only, rival] = signatures.filter(([signature]) => signature.startsWith(`${node.name}(`));
    const selector = node.functionSelector ?? (rival ? undefined : only?.[1]);
    return selector ? [[`0x${selector}`, toLibraryFunction(node, declarations)]] : [];
  });
  return Object.fromEntries(entries);
}

function immutablesIn(declarations: Declarations): Analysis["immutables"] {
  const table = new TypeTable(declarations);
  const immutables: Analysis["immutables"] = {};
  for (const { id, name, mutability, typeName } of declarations.all("VariableDeclaration")) {
    if (mutability !== "immutable" || !typeName) continue;
    immutables[id] = { name, type: table.get(table.add(typeName)) };
  }
  return immutables;
}

function getKind(contract: ContractDefinition): Declaration["kind"] {
  const { contractKind = "contract" } = contract;
  // Before 0.6 a contract was abstract without saying so.
  const isAbstract = contract.abstract || contract.fullyImplemented === false;
  return contractKind === "contract" && isAbstract ? "abstract" : contractKind;
}

function isCallable(node: Member): node is FunctionDefinition {
  return node.nodeType === "FunctionDefinition" && ["public", "external"].includes(node.visibility);
}

/** Adds what solc's layout leaves out: what a value type wraps, and an enum's members. */
function describeLayout(
  layout: SolcContract["storageLayout"],
  declarations: Declarations,
): StorageLayout | undefined {
  if (!layout) return undefined;
  const types = layout.types ?? {};
  for (const [key, type] of Object.entries(types)) {
    const id = /^t_(?:enum|userDefinedValueType)\(.*\)(\d+)$/.exec(key)?.[1];
    const definition = declarations.get(Number(id));
    if (definition?.nodeType === "UserDefinedValueTypeDefinition")
      type.underlying = getTypeString(definition.underlyingType);
    if (definition?.nodeType === "EnumDefinition")
      type.variants = definition.members.map(({ name }) => name);
  }
  const storage = layout.storage.map(({ label, slot, offset, type }) => ({
    label,
    slot,
    offset,
    type,
  }));
  return { storage, types };
}
