import type { AstNode } from "../compiler/standard-json.js";
import { getTypeString } from "./ast.js";

/** A node of a function's body, Yul included. Which fields are present depends on `nodeType`. */
export type CodeNode = AstNode & {
  // Functions, modifiers and variables
  kind?: string;
  isConstructor?: boolean;
  implemented?: boolean;
  stateMutability?: string;
  functionSelector?: string;
  returnParameters?: { parameters: CodeNode[] };
  modifiers?: CodeNode[];
  modifierName?: CodeNode;
  stateVariable?: boolean;
  constant?: boolean;
  mutability?: string;
  storageLocation?: string;
  value?: CodeNode | null;
  // Statements and expressions
  declarations?: (CodeNode | null)[];
  initialValue?: CodeNode | null;
  expression?: CodeNode | null;
  baseExpression?: CodeNode;
  subExpression?: CodeNode;
  leftHandSide?: CodeNode;
  rightHandSide?: CodeNode;
  trueExpression?: CodeNode;
  falseExpression?: CodeNode;
  components?: (CodeNode | null)[];
  arguments?: CodeNode[] | null;
  names?: string[];
  memberName?: string;
  operator?: string;
  // Assembly. Before 0.6 a block is only the text in `operations`.
  externalReferences?: (ExternalReference | Record<string, ExternalReference>)[];
  operations?: string;
  functionName?: CodeNode;
  variableNames?: CodeNode[];
};

type ExternalReference = { declaration: number; isSlot: boolean; src: string };

/** Some nodes and all the nodes under them, parents first. */
export function descendants<Node = CodeNode>(top: NoInfer<Node | Node[]>): Node[] {
  const nodes: Node[] = [];
  const pending: unknown[] = [top];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    if ("nodeType" in value) nodes.push(value as Node);
    for (const child of Object.values(value)) pending.push(child);
  }
  return nodes;
}

/** The variables and constants of Solidity that an assembly block names. */
export function listExternalReferences({
  externalReferences = [],
}: Pick<CodeNode, "externalReferences">): ExternalReference[] {
  return externalReferences.flatMap(
    (entry) =>
      (typeof entry.src === "string" ? entry : Object.values(entry)) as ExternalReference[],
  );
}

export function getParameters(definition: CodeNode): CodeNode[] {
  return definition.parameters?.parameters ?? [];
}

/** Whether an expression or variable refers to storage instead of holding a copy. */
export function isInStorage(node: CodeNode | null | undefined): boolean {
  const type = getTypeString(node);
  return node?.storageLocation === "storage" || /^mapping\(| storage( ref| pointer)?$/.test(type);
}

/** A type as it is written in a signature: without `struct`, `contract` or a data location. */
export function plainType(node: CodeNode): string {
  return getTypeString(node)
    .replace(/ (storage( ref| pointer)?|memory|calldata)\b/g, "")
    .replace(/\b(struct|enum|contract) /g, "");
}

export function kindOfFunction(definition: CodeNode): string {
  // Before 0.5 there was no `kind`, and the fallback function was the one without a name.
  const old = definition.isConstructor ? "constructor" : definition.name ? "function" : "fallback";
  return definition.kind ?? old;
}

/** What a function or modifier has in common with those that it overrides. */
export function overrideKey(definition: CodeNode): string {
  if (definition.nodeType === "ModifierDefinition") return `modifier ${definition.name}`;
  const kind = kindOfFunction(definition);
  if (kind !== "function") return kind;
  return `${definition.name}(${getParameters(definition).map(plainType).join()})`;
}
