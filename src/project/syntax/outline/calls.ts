import type { ContractDefinition, FunctionCall, ModifierInvocation } from "solidity-ast";
import type { Declarations, Member } from "../declarations.js";
import {
  type AnyNode,
  type CallableNode,
  getFunctionKind,
  getTypeId,
  getTypeString,
  type MaybeNode,
  plainType,
} from "../nodes.js";

export type CallNode = FunctionCall | ModifierInvocation;

/** A function or modifier that runs on the contract's own storage, and what it is given. */
export type ResolvedCall = { callee: CallableNode; args: MaybeNode[] };

/** Says which code a name stands for in one contract, whose overrides decide. */
export class Dispatch {
  readonly #declarations: Declarations;
  readonly #lineage: ContractDefinition[];

  constructor(declarations: Declarations, contract: ContractDefinition) {
    this.#declarations = declarations;
    this.#lineage = declarations.lineage(contract);
  }

  /** What a call or a modifier's invocation in `caller` runs, unless that is another contract. */
  getCall(node: CallNode, caller: Member): ResolvedCall | undefined {
    const name = getCalled(node);
    const callee = this.getTarget(name, caller);
    if (!callee) return undefined;
    const given = node.arguments ?? [];
    const names = node.nodeType === "FunctionCall" ? node.names : [];
    const { parameters } = callee.parameters;
    // `using L for T` makes what stands before the dot the first argument.
    const bound = parameters.length > given.length ? [getReceiver(name)] : [];
    const args = parameters
      .slice(bound.length)
      .map(({ name }, index) => given[names.length > 0 ? names.indexOf(name) : index]);
    return { callee, args: [...bound, ...args] };
  }

  getTarget(name: AnyNode, caller: Member): CallableNode | undefined {
    const named = this.#declarations.getNamedBy(name);
    if (!isCallable(named)) return undefined;
    if (name.nodeType !== "MemberAccess") {
      const isQualified = name.nodeType === "IdentifierPath" && name.name.includes(".");
      return isQualified ? named : this.#override(named, this.#lineage);
    }
    const { expression } = name;
    if (/^(type\()?contract super /.test(getTypeString(expression))) {
      return this.#override(named, this.#lineage.slice(this.#findInLineage(caller) + 1));
    }
    if (expression.nodeType === "Identifier" && expression.name === "this") {
      return this.#override(named, this.#lineage);
    }
    return /^t_function_(internal|delegatecall)/.test(getTypeId(name)) ? named : undefined;
  }

  #override(named: CallableNode, contracts: ContractDefinition[]): CallableNode {
    if (this.#findInLineage(named) < 0 || named.visibility === "private") return named;
    const key = overrideKey(named);
    const isOverride = (member: CallableNode): boolean =>
      member.name === named.name &&
      (member.nodeType === "ModifierDefinition" || member.implemented) &&
      overrideKey(member) === key;
    return contracts.flatMap(({ nodes }) => nodes.filter(isCallable)).find(isOverride) ?? named;
  }

  #findInLineage(member: Member): number {
    return this.#lineage.indexOf(this.#declarations.getParent(member) as ContractDefinition);
  }
}

function isCallable(node: MaybeNode): node is CallableNode {
  return node?.nodeType === "FunctionDefinition" || node?.nodeType === "ModifierDefinition";
}

/** What a function or modifier has in common with those that it overrides. */
export function overrideKey(definition: CallableNode): string {
  if (definition.nodeType === "ModifierDefinition") return `modifier ${definition.name}`;
  const kind = getFunctionKind(definition);
  if (kind !== "function") return kind;
  return `${definition.name}(${definition.parameters.parameters.map(plainType).join()})`;
}

/** What is called, without parentheses or `{value: …}` around it. */
export function getCalled(call: CallNode): AnyNode {
  return call.nodeType === "ModifierInvocation" ? call.modifierName : unwrap(call.expression);
}

function unwrap(node: AnyNode): AnyNode {
  if (node.nodeType === "FunctionCallOptions") return unwrap(node.expression);
  const isBracketed = node.nodeType === "TupleExpression" && node.components.length === 1;
  return isBracketed && node.components[0] ? unwrap(node.components[0]) : node;
}

/** What stands before the dot. */
export function getReceiver(name: AnyNode): MaybeNode {
  return name.nodeType === "MemberAccess" ? name.expression : undefined;
}
