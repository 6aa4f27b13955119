import type { ContractDefinition, FunctionDefinition, VariableDeclaration } from "solidity-ast";
import type { Abi, AbiParameter } from "viem";
import { CupelError } from "../../../primitives/errors.js";
import { ANALYSIS_OUTPUTS, summariseAnalysis } from "../../build/analysis.js";
import { getLineNumber } from "../../bytecode/source-map.js";
import {
  type CompileJob,
  type Compiler,
  describeAnalysis,
  type Work,
  withoutCodeSettings,
} from "../../compiler/compiler.js";
import type { SolcOutput } from "../../compiler/standard-json.js";
import type { Declaration, StorageLayout } from "../../types.js";
import { distinctItems, toAbiItem, toAbiParameter } from "../abi-items.js";
import { Declarations, type Member } from "../declarations.js";
import { getFunctionKind, getSpan, plainType } from "../nodes.js";
import { readSpan } from "../source-index.js";
import { overrideKey } from "./calls.js";
import { Effects, type WriteTarget } from "./effects.js";

type Placed = Pick<ContractDefinition, "id" | "src" | "name">;

export type FunctionOutline = {
  name: string;
  signature: string;
  selector?: string | undefined;
  visibility: string;
  stateMutability: string;
  returns: string[];
  /** As written, with their arguments. */
  modifiers: string[];
  /** State variables, and the function's own storage parameters. */
  writes: string[];
  /** Writes that no variable names, in words. */
  otherWrites: string[];
  definedIn: string;
  path: string;
  line: number;
};

/** What an auditor wants to know of a contract before reading it. */
export type Outline = Declaration & {
  line: number;
  compiler: string;
  /** The bases, from the most derived to the most basic. */
  inherits: string[];
  functions: FunctionOutline[];
  /** The events and errors of its ABI, and those that its code names besides. */
  declarations: Abi;
  storageLayout?: StorageLayout | undefined;
};

export function outline(
  compiler: Compiler,
  job: CompileJob,
  id: string,
  work: Work,
): Promise<Outline> {
  const plain = withoutCodeSettings(job);
  return compiler.cached(plain, ["outline", id], work, async () => {
    work.progress?.(describeAnalysis(job));
    return new Outliner(await compiler.compile(plain, ANALYSIS_OUTPUTS, work), job, id).outline();
  });
}

class Outliner {
  readonly #output: SolcOutput;
  readonly #job: CompileJob;
  readonly #declarations: Declarations;
  readonly #contract: ContractDefinition;
  /** Inherited ones too, the most derived first. */
  readonly #members: Member[];
  readonly #variables: VariableDeclaration[];
  readonly #selectors: Record<string, string>;

  constructor(output: SolcOutput, job: CompileJob, id: string) {
    const declarations = new Declarations(output);
    const contract = declarations
      .all("ContractDefinition")
      .find((node) => declarations.contractId(node) === id);
    if (!contract) throw new CupelError("INTERNAL_ERROR", "solc's AST lacks the contract.");
    const compiled = output.contracts?.[declarations.getPath(contract)]?.[contract.name];
    this.#output = output;
    this.#job = job;
    this.#declarations = declarations;
    this.#contract = contract;
    this.#members = declarations.lineage(contract).flatMap((base) => base.nodes);
    this.#variables = this.#members.filter((node) => node.nodeType === "VariableDeclaration");
    this.#selectors = compiled?.evm?.methodIdentifiers ?? {};
  }

  outline(): Outline {
    const id = this.#declarations.contractId(this.#contract);
    const analysed = summariseAnalysis(this.#output, this.#job.closure.sources).contracts.find(
      (contract) => contract.id === id,
    );
    if (!analysed) throw new CupelError("INTERNAL_ERROR", "solc's output lacks the contract.");
    const { name, path, kind, abi, storageLayout } = analysed;

    const definitions = this.#members.filter((node) => node.nodeType === "FunctionDefinition");
    const initialisers = this.#variables.filter(({ value, constant }) => value && !constant);
    const constructors = definitions.filter((one) => getFunctionKind(one) === "constructor");
    const bases = this.#declarations.lineage(this.#contract);
    const effects = new Effects(this.#declarations, this.#contract, [
      ...definitions,
      ...initialisers,
    ]);
    const atCreation = [...constructors, ...initialisers].flatMap((one) => [
      ...effects.getWrites(one),
    ]);

    // The first of a signature overrides the rest; a public variable may do so too.
    const functions = new Map<string, FunctionOutline>();
    if (constructors.length + initialisers.length > 0) {
      functions.set("constructor", this.#creation(constructors, [...initialisers, ...atCreation]));
    }
    for (const member of this.#members) {
      if (member.nodeType === "VariableDeclaration") {
        const getter = this.#getter(member, abi);
        if (getter?.selector && !functions.has(getter.selector))
          functions.set(getter.selector, getter);
      } else if (member.nodeType === "FunctionDefinition" && !constructors.includes(member)) {
        const described = this.#function(member, [...effects.getWrites(member)]);
        const isPrivate = member.visibility === "private";
        const key = described.selector ?? (isPrivate ? String(member.id) : overrideKey(member));
        if (!functions.has(key)) functions.set(key, described);
      }
    }
    const mentioned = effects.mentioned().map((node) => toAbiItem(node, this.#declarations));
    return {
      id,
      name,
      path,
      kind,
      storageLayout,
      line: this.#getPlace(this.#contract).line,
      compiler: this.#job.version,
      inherits: bases.slice(1).map((base) => base.name),
      functions: [...functions.values()],
      declarations: distinctItems([...abi.filter(({ type }) => type !== "function"), ...mentioned]),
    };
  }

  /** Creation runs every base's constructor and each variable's initial value. */
  #creation(constructors: FunctionDefinition[], writes: WriteTarget[]): FunctionOutline {
    const own = constructors.find((one) => this.#declarations.getParent(one) === this.#contract);
    const { id, src, name } = this.#contract;
    const implicit = { id, src, name, kind: "constructor" } as const;
    return { ...this.#function(own ?? implicit, writes), visibility: "public" };
  }

  #function(
    definition: Placed & Partial<FunctionDefinition>,
    targets: WriteTarget[],
  ): FunctionOutline {
    const kind = getFunctionKind(definition);
    const name = kind === "function" ? definition.name : kind;
    const { visibility = "public", stateMutability = "nonpayable" } = definition;
    const isCallable = visibility === "public" || visibility === "external";
    // A library's signatures name structs, as internal ones do here.
    const usesAbi = isCallable && this.#contract.contractKind !== "library";
    const getType = (variable: VariableDeclaration): string =>
      usesAbi ? canonical(toAbiParameter(variable, this.#declarations)) : plainType(variable);
    const written = `${name}(${(definition.parameters?.parameters ?? []).map(getType).join()})`;
    const known = Object.entries(this.#selectors).find(([signature, selector]) =>
      definition.functionSelector
        ? selector === definition.functionSelector
        : signature === written,
    );
    const modifiers = (definition.modifiers ?? []).filter(({ modifierName }) => {
      const invoked = this.#declarations.getNamedBy(modifierName);
      return invoked?.nodeType === "ModifierDefinition";
    });
    const variables = targets.filter((target) => typeof target !== "string");
    return {
      name,
      visibility,
      stateMutability,
      ...this.#getPlace(definition),
      signature: known?.[0] ?? written,
      selector: known && isCallable ? `0x${known[1]}` : undefined,
      returns: (definition.returnParameters?.parameters ?? []).map(getType),
      modifiers: modifiers.map((invocation) => this.#toPlainText(invocation, definition)),
      writes: [...new Set(variables.map((variable) => this.#getName(variable)))].sort(),
      otherWrites: [...new Set(targets.filter((target) => typeof target === "string"))].sort(),
    };
  }

  #getter(variable: VariableDeclaration, abi: Abi): FunctionOutline | undefined {
    const item = abi.find((one) => one.type === "function" && one.name === variable.name);
    if (variable.visibility !== "public" || item?.type !== "function") return undefined;
    const signature = `${item.name}(${item.inputs.map(canonical).join()})`;
    return {
      name: item.name,
      signature,
      selector: `0x${this.#selectors[signature]}`,
      visibility: "external",
      stateMutability: "view",
      returns: item.outputs.map(canonical),
      modifiers: [],
      writes: [],
      otherWrites: [],
      ...this.#getPlace(variable),
    };
  }

  /** Private variables of different bases may share a name. */
  #getName(variable: VariableDeclaration): string {
    const { name } = variable;
    if (!variable.stateVariable) return `${name} (parameter)`;
    const isShared = this.#variables.some((one) => one.name === name && one !== variable);
    return isShared ? `${this.#declarations.getParent(variable)?.name}.${name}` : name;
  }

  #getPlace(node: Placed): Pick<FunctionOutline, "definedIn" | "path" | "line"> {
    const definedIn = (this.#declarations.getParent(node) ?? node).name;
    const file = this.#getFile(node);
    return { definedIn, path: file.path, line: getLineNumber(file, getSpan(node).start) };
  }

  #toPlainText(node: { src: string }, member: Placed): string {
    const text = readSpan(this.#getFile(member), getSpan(node));
    return text.replace(/\s+/g, " ").replace(/\( ?\)$/, "");
  }

  #getFile(member: Placed): { path: string; content: string } {
    const path = this.#declarations.getPath(member);
    const source = this.#job.closure.sources.find(({ name }) => name === path);
    return { path, content: source?.text.content ?? "" };
  }
}

function canonical(parameter: AbiParameter): string {
  if (!("components" in parameter)) return parameter.type;
  return parameter.type.replace("tuple", () => `(${parameter.components.map(canonical).join()})`);
}
