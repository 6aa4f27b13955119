// `solidity-ast` is not installed with cupel, so no type that the package exports may lead here.
// It describes solc 0.6.6 and later. Where an older tree differs, a comment says so.
import type { FunctionDefinition, InlineAssembly, ModifierDefinition } from "solidity-ast";
import type { Node, YulNode } from "solidity-ast/node.js";
import type { Span } from "./source-index.js";

export type AnyNode = Node | YulNode;
export type MaybeNode = AnyNode | null | undefined;
export type CallableNode = FunctionDefinition | ModifierDefinition;

export function getSpan({ src }: { src: string }): Span {
  const colon = src.indexOf(":");
  const start = Number(src.slice(0, colon));
  return { start, end: start + Number.parseInt(src.slice(colon + 1), 10) };
}

/** Some nodes and all the nodes under them, parents first. */
export function descendants(top: MaybeNode | AnyNode[]): AnyNode[] {
  const nodes: AnyNode[] = [];
  const pending: unknown[] = [top];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    if ("nodeType" in value) nodes.push(value as AnyNode);
    for (const child of Object.values(value)) pending.push(child);
  }
  return nodes;
}

/** As `descendants`, in the order of the text. */
export function listNodes(roots: AnyNode[]): AnyNode[] {
  return descendants(roots)
    .map((node) => ({ node, start: Number.parseInt(node.src, 10) }))
    .sort((a, b) => a.start - b.start)
    .map(({ node }) => node);
}

/** The text of a string literal, unless it is written in hex or is no UTF-8. */
export function getString(node: MaybeNode): string | undefined {
  if (node?.nodeType !== "Literal" && node?.nodeType !== "YulLiteral") return undefined;
  const isText = node.kind === "string" || node.kind === "unicodeString";
  return isText ? (node.value ?? undefined) : undefined;
}

/** The last name of `name` or `something.name`. */
export function getName(node: AnyNode): string | undefined {
  if (node.nodeType === "MemberAccess") return node.memberName;
  return node.nodeType === "Identifier" ? node.name : undefined;
}

/** The id of the declaration that a node names. */
export function getReferencedId(node: MaybeNode): number | undefined {
  return node && "referencedDeclaration" in node
    ? (node.referencedDeclaration ?? undefined)
    : undefined;
}

export function getTypeString(node: MaybeNode): string {
  return node && "typeDescriptions" in node ? (node.typeDescriptions?.typeString ?? "") : "";
}

export function getTypeId(node: AnyNode): string {
  return "typeDescriptions" in node ? (node.typeDescriptions?.typeIdentifier ?? "") : "";
}

/** A type as it is written in a signature: without `struct`, `contract` or a data location. */
export function plainType(node: AnyNode): string {
  return getTypeString(node)
    .replace(/ (storage( ref| pointer)?|memory|calldata)\b/g, "")
    .replace(/\b(struct|enum|contract) /g, "");
}

/** The variables and constants of Solidity that an assembly block names. */
export function listExternalReferences(block: InlineAssembly): typeof block.externalReferences {
  // Before 0.6 each stands under its name in an object of its own.
  return (block.externalReferences ?? []).flatMap((entry) =>
    typeof entry.src === "string" ? entry : (Object.values(entry) as unknown as (typeof entry)[]),
  );
}

/** Before 0.6 a block of assembly is only a text. It is empty for any other node. */
export function getAssemblyText(node: AnyNode): string {
  return "operations" in node ? `${node.operations}` : "";
}

export function getFunctionKind(definition: Partial<FunctionDefinition>): string {
  // Before 0.5 there was no `kind`, and the fallback function was the one without a name.
  const isConstructor = "isConstructor" in definition && definition.isConstructor;
  const old = isConstructor ? "constructor" : definition.name ? "function" : "fallback";
  return definition.kind ?? old;
}
