import { type Declarations, getTypeString } from "../ast.js";
import { type CodeNode, getParameters, overrideKey } from "../code-nodes.js";

/** A function or modifier that runs on the contract's own storage, and what it is given. */
export type CallSite = { callee: CodeNode; args: (CodeNode | undefined)[] };

/** Says which code a name stands for in one contract, whose overrides decide. */
export class Dispatch {
  readonly #declarations: Declarations;
  readonly #lineage: CodeNode[];

  constructor(declarations: Declarations, contract: CodeNode) {
    this.#declarations = declarations;
    this.#lineage = declarations.lineage(contract);
  }

  /** What a call or a modifier's invocation in `caller` runs, unless that is another contract. */
  getCall(node: CodeNode, caller: CodeNode): CallSite | undefined {
    const name = node.modifierName ?? unwrapped(node.expression);
    const callee = name && this.getTarget(name, caller);
    if (!name || !callee) return undefined;
    const given = node.arguments ?? [];
    const parameters = getParameters(callee);
    // `using L for T` makes what stands before the dot the first argument.
    const bound = parameters.length > given.length ? [name.expression ?? undefined] : [];
    const args = parameters.slice(bound.length).map(({ name = "" }, index) => {
      return given[node.names?.length ? node.names.indexOf(name) : index];
    });
    return { callee, args: [...bound, ...args] };
  }

  getTarget(name: CodeNode, caller: CodeNode): CodeNode | undefined {
    const named: CodeNode | undefined = this.#declarations.get(name.referencedDeclaration);
    if (!named || !/^(Function|Modifier)Definition$/.test(named.nodeType)) return undefined;
    if (name.nodeType !== "MemberAccess") {
      return name.name?.includes(".") ? named : this.#override(named, this.#lineage);
    }
    if (/^(type\()?contract super /.test(getTypeString(name.expression))) {
      const position = this.#lineage.indexOf(this.#declarations.getParent(caller) as CodeNode);
      return this.#override(named, this.#lineage.slice(position + 1));
    }
    if (name.expression?.name === "this") return this.#override(named, this.#lineage);
    const type = name.typeDescriptions?.typeIdentifier ?? "";
    return /^t_function_(internal|delegatecall)/.test(type) ? named : undefined;
  }

  #override(named: CodeNode, contracts: CodeNode[]): CodeNode {
    const isInherited = this.#lineage.includes(this.#declarations.getParent(named) as CodeNode);
    if (!isInherited || named.visibility === "private") return named;
    const key = overrideKey(named);
    const members: CodeNode[] = contracts.flatMap((contract) => contract.nodes ?? []);
    const isOverride = (member: CodeNode): boolean =>
      member.nodeType === named.nodeType &&
      member.name === named.name &&
      member.implemented !== false &&
      overrideKey(member) === key;
    return members.find(isOverride) ?? named;
  }
}

/** What is called, without parentheses or `{value: …}` around it. */
export function unwrapped(expression: CodeNode | null | undefined): CodeNode | undefined {
  if (expression?.nodeType === "FunctionCallOptions") return unwrapped(expression.expression);
  if (expression?.components?.length === 1) return unwrapped(expression.components[0]);
  return expression ?? undefined;
}
