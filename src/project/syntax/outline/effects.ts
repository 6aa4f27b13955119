import type { Declarations } from "../ast.js";
import {
  type CodeNode,
  descendants,
  getParameters,
  isInStorage,
  plainType,
} from "../code-nodes.js";
import { assemblyEffects } from "./assembly.js";
import { type CallSite, Dispatch, unwrapped } from "./calls.js";

/**
 * Storage that an expression can refer to: the declaration of a state variable or of a storage
 * parameter, or the words for a place that no variable names.
 */
export type WriteTarget = CodeNode | string;

const AT_SLOT = " at a slot set in assembly";

/**
 * What each function of one contract may write, through the functions and modifiers that it runs
 * and the storage pointers that it passes them. Branches and order are ignored, so this may name
 * too much; a write that it cannot place is named as that.
 */
export class Effects {
  readonly #declarations: Declarations;
  readonly #dispatch: Dispatch;
  /** By function, modifier or initialised variable. */
  readonly #reached = new Map<CodeNode, { nodes: CodeNode[]; writes: Set<WriteTarget> }>();
  /** The local variables and parameters by id, and where each may point. */
  readonly #locals = new Map<number, { variable: CodeNode; targets: Set<WriteTarget> }>();
  #grew = false;

  constructor(declarations: Declarations, contract: CodeNode, roots: CodeNode[]) {
    this.#declarations = declarations;
    this.#dispatch = new Dispatch(declarations, contract);
    for (const root of roots) this.getWrites(root);
    // The sets only grow, so going round until none does settles recursion too.
    while (this.#grew) {
      this.#grew = false;
      for (const [owner, { nodes }] of this.#reached) this.#visit(owner, nodes);
    }
  }

  getWrites(owner: CodeNode): Set<WriteTarget> {
    const known = this.#reached.get(owner);
    if (known) return known.writes;
    const [nodes, writes] = [descendants(owner), new Set<WriteTarget>()];
    this.#reached.set(owner, { nodes, writes });
    for (const variable of nodes) {
      if (variable.nodeType !== "VariableDeclaration" || variable.stateVariable) continue;
      const isGiven = getParameters(owner).includes(variable) && isInStorage(variable);
      this.#locals.set(variable.id, { variable, targets: new Set(isGiven ? [variable] : []) });
    }
    this.#grew = true;
    return writes;
  }

  /** The errors and events that the reached code names. An ABI lacks those used by selector. */
  mentioned(): CodeNode[] {
    return [...this.#reached.values()]
      .flatMap(({ nodes }) => nodes)
      .flatMap((node) => this.#declarations.get(node.referencedDeclaration) ?? [])
      .filter(({ nodeType }) => nodeType === "ErrorDefinition" || nodeType === "EventDefinition");
  }

  #visit(owner: CodeNode, nodes: CodeNode[]): void {
    const writes = this.getWrites(owner);
    const accountedFor = new Set<CodeNode | null | undefined>();
    for (const node of nodes) {
      if (node.leftHandSide) {
        this.#assign(node.leftHandSide, node.rightHandSide, owner);
      } else if (node.subExpression && ["++", "--", "delete"].includes(node.operator ?? "")) {
        this.#assign(node.subExpression, undefined, owner);
      } else if (node.nodeType === "VariableDeclarationStatement") {
        this.#declare(node, owner);
      } else if (node.nodeType === "Return") {
        this.#aimEach(owner.returnParameters?.parameters ?? [], node.expression, owner);
      } else if (node.nodeType === "FunctionCall" || node.nodeType === "ModifierInvocation") {
        accountedFor.add(node.modifierName ?? unwrapped(node.expression));
        this.#add(writes, this.#writesOfCall(node, owner));
      } else if (node.nodeType === "InlineAssembly") {
        this.#assembly(node, writes);
      } else if (node.memberName === "selector") {
        accountedFor.add(node.expression);
      } else if (isInternalFunction(node) && !accountedFor.has(node)) {
        // A function that is passed around counts as called by whoever names it.
        const callee = this.#dispatch.getTarget(node, owner);
        if (callee)
          this.#add(writes, this.#seenFrom(owner, { callee, args: [] }, this.getWrites(callee)));
      }
    }
  }

  #writesOfCall(node: CodeNode, owner: CodeNode): WriteTarget[] {
    const call = this.#dispatch.getCall(node, owner);
    if (call) return this.#seenFrom(owner, call, this.getWrites(call.callee));
    const name = unwrapped(node.expression);
    const type = name?.typeDescriptions?.typeIdentifier ?? "";
    if (/^t_function_(array|bytearray)(push|pop)/.test(type))
      return this.#targets(name?.expression, owner);
    if (/^t_function_bare(delegatecall|callcode)/.test(type)) return ["anything, by delegatecall"];
    return type.startsWith("t_function_internal_nonpayable")
      ? ["what a function pointer writes"]
      : [];
  }

  #declare({ declarations = [], initialValue }: CodeNode, owner: CodeNode): void {
    this.#aimEach(declarations, initialValue, owner);
    // Before 0.5 a struct or array declared without a value pointed at slot 0.
    const [first] = declarations;
    if (first?.storageLocation === "default" && !initialValue && isInStorage(first)) {
      this.#aim(first.id, ["slot 0 onwards, by an uninitialised pointer"]);
    }
  }

  #assign(left: CodeNode, right: CodeNode | undefined, owner: CodeNode, index = 0): void {
    const local = this.#locals.get(left.referencedDeclaration ?? Number.NaN);
    if (left.components) {
      for (const [place, part] of left.components.entries()) {
        if (part) this.#assign(part, right, owner, left.components.length > 1 ? place : index);
      }
    } else if (local) {
      this.#aim(local.variable.id, this.#targets(right, owner, index));
    } else {
      this.#add(this.getWrites(owner), this.#targets(left, owner));
    }
  }

  #assembly(block: CodeNode, writes: Set<WriteTarget>): void {
    const { written, opaque, aims } = assemblyEffects(block);
    const getTargets = (ids: number[]): WriteTarget[] => ids.flatMap((id) => this.#ofVariable(id));
    this.#add(writes, getTargets(written));
    this.#add(writes, opaque.map(describeInstruction));
    for (const { pointer, from } of aims) {
      const variable = this.#locals.get(pointer)?.variable;
      if (variable)
        this.#aim(pointer, from.length > 0 ? getTargets(from) : [plainType(variable) + AT_SLOT]);
    }
  }

  /** The storage that an expression, or the value at `index` of a tuple, lies in or points to. */
  #targets(node: CodeNode | null | undefined, owner: CodeNode, index = 0): WriteTarget[] {
    if (!node) return [];
    const of = (part: CodeNode | null | undefined, at = index): WriteTarget[] =>
      this.#targets(part, owner, at);
    switch (node.nodeType) {
      case "Identifier":
        return this.#ofVariable(node.referencedDeclaration);
      case "MemberAccess":
        if (!isInStorage(node.expression)) return this.#ofVariable(node.referencedDeclaration);
        return of(node.expression, 0).map((target) => withMember(target, node));
      case "IndexAccess":
        return isInStorage(node.baseExpression) ? of(node.baseExpression, 0) : [];
      case "Conditional":
        return [...of(node.trueExpression), ...of(node.falseExpression)];
      case "TupleExpression":
        return node.components?.length === 1
          ? of(node.components[0])
          : of(node.components?.[index], 0);
      case "Assignment":
        return of(node.leftHandSide);
      case "FunctionCall":
        return this.#returned(node, owner, index);
      default:
        return [];
    }
  }

  #returned(node: CodeNode, owner: CodeNode, index: number): WriteTarget[] {
    if (node.kind === "typeConversion") return this.#targets(node.arguments?.[0], owner);
    const name = unwrapped(node.expression);
    const call = this.#dispatch.getCall(node, owner);
    if (!call && name?.memberName === "push") return this.#targets(name.expression, owner);
    if (!call) return ["storage that a function pointer returns"];
    this.getWrites(call.callee);
    const result = call.callee.returnParameters?.parameters[index];
    return this.#seenFrom(owner, call, this.#ofVariable(result?.id));
  }

  /** A callee's targets, with its storage parameters replaced by what the caller passes. */
  #seenFrom(
    caller: CodeNode,
    { callee, args }: CallSite,
    targets: Iterable<WriteTarget>,
  ): WriteTarget[] {
    return [...targets].flatMap((target) => {
      const position = getParameters(callee).indexOf(target as CodeNode);
      if (position < 0) return target;
      const given = args[position];
      return given ? this.#targets(given, caller) : "storage passed to a function pointer";
    });
  }

  #ofVariable(id: number | null | undefined): WriteTarget[] {
    const declared: CodeNode | undefined = this.#declarations.get(id);
    if (declared?.stateVariable) return [declared];
    return [...(this.#locals.get(id ?? Number.NaN)?.targets ?? [])];
  }

  #aimEach(
    variables: (CodeNode | null)[],
    value: CodeNode | null | undefined,
    owner: CodeNode,
  ): void {
    for (const [index, variable] of variables.entries()) {
      if (variable && isInStorage(variable))
        this.#aim(variable.id, this.#targets(value, owner, index));
    }
  }

  #aim(id: number, targets: WriteTarget[]): void {
    const local = this.#locals.get(id);
    if (local && isInStorage(local.variable)) this.#add(local.targets, targets);
  }

  #add(set: Set<WriteTarget>, targets: WriteTarget[]): void {
    const before = set.size;
    for (const target of targets) set.add(target);
    this.#grew ||= set.size > before;
  }
}

function isInternalFunction(node: CodeNode): boolean {
  return node.typeDescriptions?.typeIdentifier?.startsWith("t_function_internal") ?? false;
}

/** In namespaced storage (ERC-7201), the members of the struct are the variables. */
function withMember(target: WriteTarget, access: CodeNode): WriteTarget {
  const struct = plainType(access.expression ?? access);
  return target === struct + AT_SLOT ? `${struct}.${access.memberName}${AT_SLOT}` : target;
}

function describeInstruction(name: string): string {
  if (name === "sstore") return "a computed slot, by sstore";
  return name === "tstore" ? "transient storage, by tstore" : "anything, by delegatecall";
}
