import type { SolcOutput } from "../../compiler/standard-json.js";
import type { Source } from "../../sources/source.js";
import { type Declarations, listTopLevel, type Member } from "../declarations.js";
import { type AnyNode, getFunctionKind, getSpan, getString, listNodes } from "../nodes.js";
import { compact, type Definition, type SourceIndex } from "../source-index.js";
import { toCallSites, toInstructions, toRaises } from "./calls.js";
import { toConditions } from "./conditions.js";
import { Punctuation } from "./punctuation.js";
import { Resolver } from "./resolver.js";

type Heading = Pick<Definition, "kind" | "name"> & Partial<Definition>;

const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/;

/** An index for each source of one run of solc. A run that only parsed has no `declarations`. */
export function indexSources(
  sources: Source[],
  output: SolcOutput,
  declarations?: Declarations,
): SourceIndex[] {
  const resolver = declarations && new Resolver(declarations);
  return sources.map(({ name, text }) =>
    indexSource(listTopLevel(output, name), text.content, resolver),
  );
}

function indexSource(topLevel: Member[], content: string, resolver?: Resolver): SourceIndex {
  const index: SourceIndex = { definitions: [], conditions: [], imports: [], instructions: [] };
  const punctuation = new Punctuation(content);
  const aliases = listAliases(topLevel);
  const instructions = new Set<string>();

  function addAll(items: Member[], from: number, contract?: string): void {
    let commentsStart = from;
    for (const item of items) {
      const span = getSpan(item);
      // A variable's node ends before its semicolon.
      if (item.nodeType === "VariableDeclaration") span.end = punctuation.find(/;/, span.end).end;
      if (item.nodeType === "ImportDirective")
        index.imports.push({ path: item.file, ...punctuation.find(QUOTED, span.start) });
      const heading = toHeading(item, aliases);
      if (heading) add(item, { ...heading, contract, ...span, commentsStart });
      commentsStart = span.end;
    }
  }

  function add(item: Member, definition: Definition): void {
    const isContract = item.nodeType === "ContractDefinition";
    // A member that gets no entry of its own, such as a `using`, counts as part of its contract.
    const own = isContract && { ...item, nodes: item.nodes.filter((m) => !toHeading(m, aliases)) };
    const nodes = listNodes([own || item]);
    index.definitions.push(
      compact({
        ...definition,
        calls: nodes.flatMap(toCallSites),
        raises: nodes.flatMap(toRaises),
        numbers: [...new Set(nodes.flatMap(toNumbers))],
        strings: [...new Set(nodes.flatMap((node) => getString(node) ?? []))],
        resolved: resolver?.resolve(item, nodes),
      }),
    );
    for (const node of nodes) {
      index.conditions.push(...toConditions(node, punctuation));
      for (const name of toInstructions(node)) instructions.add(name);
    }
    if (!isContract) return;
    const heading = [item.baseContracts.at(-1), item.storageLayout].flatMap((part) => part ?? []);
    const last = Math.max(definition.start, ...heading.map((part) => getSpan(part).end));
    addAll(item.nodes, punctuation.find(/\{/, last).end, item.name);
  }

  addAll(topLevel, 0);
  index.conditions.sort((a, b) => a.start - b.start);
  return { ...index, instructions: [...instructions] };
}

/** By the name that an import gives something, its own. */
function listAliases(nodes: Member[]): Map<unknown, string> {
  const all = nodes.flatMap((n) => (n.nodeType === "ImportDirective" ? n.symbolAliases : []));
  return new Map(all.map(({ local, foreign }) => [local, foreign.name]));
}

function toHeading(item: Member, aliases: Map<unknown, string>): Heading | undefined {
  switch (item.nodeType) {
    case "ContractDefinition": {
      const written = item.baseContracts.map(({ baseName }) => baseName.name?.split(".").at(-1));
      const bases = written.flatMap((name) => aliases.get(name) ?? name ?? []);
      return { kind: item.contractKind, name: item.name, bases };
    }
    case "FunctionDefinition": {
      if (!item.body) return undefined;
      const [name, arity] = [item.name || getFunctionKind(item), item.parameters.parameters.length];
      return { kind: "function", name, arity, isPublic: isPublic(item) };
    }
    case "ModifierDefinition":
      if (!item.body) return undefined;
      return { kind: "modifier", name: item.name, arity: item.parameters.parameters.length };
    case "VariableDeclaration": {
      const isTransient = item.storageLocation === "transient" || undefined;
      return { kind: "variable", name: item.name, isPublic: isPublic(item), isTransient };
    }
    case "StructDefinition":
      return { kind: "struct", name: item.name };
    case "EnumDefinition":
      return { kind: "enum", name: item.name, variants: item.members.map(({ name }) => name) };
    case "UserDefinedValueTypeDefinition":
      return { kind: "type", name: item.name };
    case "EventDefinition":
      return { kind: "event", name: item.name };
    case "ErrorDefinition":
      return { kind: "error", name: item.name };
    default:
      return undefined;
  }
}

function isPublic({ name, visibility }: { name: string; visibility: string }): true | undefined {
  return (name !== "" && (visibility === "public" || visibility === "external")) || undefined;
}

function toNumbers(node: AnyNode): string[] {
  if (node.nodeType !== "Literal" && node.nodeType !== "YulLiteral") return [];
  if (node.kind !== "number" || !node.value) return [];
  const unit = node.nodeType === "Literal" && node.subdenomination;
  return [unit ? `${node.value} ${unit}` : node.value];
}
