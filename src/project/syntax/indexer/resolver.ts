import type { YulAssignment } from "solidity-ast";
import type { Declarations } from "../declarations.js";
import { type AnyNode, getSpan, getTypeString, listExternalReferences } from "../nodes.js";
import { compact, type Resolved } from "../source-index.js";
import { ConstantEvaluator } from "./constants.js";

/** A place where code names a declaration. */
type Reference = { declaration: number; src: string; isSlot?: boolean };

/** Reads what solc's analysis added to the trees of one compile: which declaration each name means. */
export class Resolver {
  readonly #declarations: Declarations;
  readonly #constants: ConstantEvaluator;

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
    this.#constants = new ConstantEvaluator(declarations);
  }

  /** `nodes` are those that the definition is made of. */
  resolve(definition: AnyNode & { id: number }, nodes: AnyNode[]): Resolved {
    const references = nodes.flatMap(toReferences);
    const named = new Set(references.map(({ declaration }) => declaration));
    return compact({
      id: definition.id,
      lineage:
        definition.nodeType === "ContractDefinition" ? definition.linearizedBaseContracts : [],
      uses: [...named].filter((id) => this.#declarations.get(id)),
      pointers: [...new Set(nodes.flatMap(toPointedStructs))],
      slots: nodes.flatMap((node) =>
        node.nodeType === "YulAssignment" ? this.#toSlots(node, nodes, references) : [],
      ),
      words: this.#listWords(nodes),
      value: this.#constants.computeWord(definition)?.toString(),
    });
  }

  #listWords(nodes: AnyNode[]): string[] {
    const words = new Set<string>();
    const operands = new Set<AnyNode>();
    for (const node of nodes) {
      if (!/^(FunctionCall|BinaryOperation|(Yul)?Literal)$/.test(node.nodeType)) continue;
      const word = this.#constants.computeWord(node);
      if (word === undefined) continue;
      // `SLOT + 256` is no sign of SLOT.
      if (node.nodeType === "BinaryOperation")
        operands.add(node.leftExpression).add(node.rightExpression);
      if (!operands.has(node) && word >> 128n > 0n && word % 256n === 0n) words.add(`${word}`);
    }
    return [...words];
  }

  #toSlots(
    { variableNames: [target], value }: YulAssignment,
    nodes: AnyNode[],
    references: Reference[],
  ): NonNullable<Resolved["slots"]> {
    const pointer = references.find(({ src, isSlot }) => isSlot && src === target?.src);
    const variable = pointer && nodes.find((n) => "id" in n && n.id === pointer.declaration);
    if (variable?.nodeType !== "VariableDeclaration") return [];
    const slot = this.#constants.computeWord(this.#findOrigin(value, nodes, references));
    return slot === undefined ? [] : [{ type: getTypeString(variable), slot: `${slot}` }];
  }

  /** For a name in assembly: its constant, or the first value of a local that was not named since. */
  #findOrigin(value: AnyNode, nodes: AnyNode[], references: Reference[]): AnyNode | undefined {
    const reference = references.find(({ src, isSlot }) => !isSlot && src === value.src);
    if (!reference) return value;
    const id = reference.declaration;
    const declared = this.#declarations.get(id);
    if (declared) return declared;
    const { start } = getSpan(value);
    if (references.some((one) => one.declaration === id && getSpan(one).start < start))
      return undefined;
    const statement = nodes
      .filter((node) => node.nodeType === "VariableDeclarationStatement")
      .find(({ declarations }) => declarations.length === 1 && declarations[0]?.id === id);
    return statement?.initialValue ?? undefined;
  }
}

function toReferences(node: AnyNode): Reference[] {
  if (node.nodeType === "InlineAssembly") return listExternalReferences(node);
  // An operator of a user-defined type calls a function without naming it.
  const declaration =
    "referencedDeclaration" in node
      ? node.referencedDeclaration
      : "function" in node && node.function;
  return typeof declaration === "number" ? [{ declaration, src: node.src }] : [];
}

function toPointedStructs(node: AnyNode): number[] {
  if (node.nodeType !== "VariableDeclaration" || node.storageLocation !== "storage") return [];
  const { typeName } = node;
  return typeName?.nodeType === "UserDefinedTypeName" ? [typeName.referencedDeclaration] : [];
}
