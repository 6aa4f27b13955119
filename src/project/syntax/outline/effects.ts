import type {
  ContractDefinition,
  ErrorDefinition,
  EventDefinition,
  FunctionCall,
  InlineAssembly,
  MemberAccess,
  VariableDeclaration,
  VariableDeclarationStatement,
} from "solidity-ast";
import type { Declarations } from "../declarations.js";
import {
  type AnyNode,
  type CallableNode,
  descendants,
  getReferencedId,
  getTypeId,
  getTypeString,
  type MaybeNode,
  plainType,
} from "../nodes.js";
import { assemblyEffects } from "./assembly.js";
import { type CallNode, Dispatch, getCalled, getReceiver, type ResolvedCall } from "./calls.js";

/**
 * Storage that an expression can refer to: the declaration of a state variable or of a storage
 * parameter, or the words for a place that no variable names.
 */
export type WriteTarget = VariableDeclaration | string;

/** A function, a modifier or an initialised variable. */
type Owner = CallableNode | VariableDeclaration;

const AT_SLOT = " at a slot set in assembly";

/**
 * What each function of one contract may write, through the functions and modifiers that it runs
 * and the storage pointers that it passes them. Branches and order are ignored, so this may name
 * too much; a write that it cannot place is named as that.
 */
export class Effects {
  readonly #declarations: Declarations;
  readonly #dispatch: Dispatch;
  readonly #reached = new Map<Owner, { nodes: AnyNode[]; writes: Set<WriteTarget> }>();
  /** The local variables and parameters by id, and where each may point. */
  readonly #locals = new Map<
    unknown,
    { variable: VariableDeclaration; targets: Set<WriteTarget> }
  >();
  #grew = false;

  constructor(declarations: Declarations, contract: ContractDefinition, roots: Owner[]) {
    this.#declarations = declarations;
    this.#dispatch = new Dispatch(declarations, contract);
    for (const root of roots) this.getWrites(root);
    // The sets only grow, so going round until none does settles recursion too.
    while (this.#grew) {
      this.#grew = false;
      for (const [owner, { nodes }] of this.#reached) this.#visit(owner, nodes);
    }
  }

  getWrites(owner: Owner): Set<WriteTarget> {
    const known = this.#reached.get(owner);
    if (known) return known.writes;
    const [nodes, writes] = [descendants(owner), new Set<WriteTarget>()];
    this.#reached.set(owner, { nodes, writes });
    const parameters = "parameters" in owner ? owner.parameters.parameters : [];
    for (const variable of nodes) {
      if (variable.nodeType !== "VariableDeclaration" || variable.stateVariable) continue;
      const isGiven = parameters.includes(variable) && isInStorage(variable);
      this.#locals.set(variable.id, { variable, targets: new Set(isGiven ? [variable] : []) });
    }
    this.#grew = true;
    return writes;
  }

  /** The errors and events that the reached code names. An ABI lacks those used by selector. */
  mentioned(): (ErrorDefinition | EventDefinition)[] {
    return [...this.#reached.values()]
      .flatMap(({ nodes }) => nodes)
      .flatMap((node) => this.#declarations.getNamedBy(node) ?? [])
      .filter((one) => one.nodeType === "ErrorDefinition" || one.nodeType === "EventDefinition");
  }

  #visit(owner: Owner, nodes: AnyNode[]): void {
    const writes = this.getWrites(owner);
    const accountedFor = new Set<MaybeNode>();
    for (const node of nodes) {
      if (node.nodeType === "Assignment") {
        this.#assign(node.leftHandSide, node.rightHandSide, owner);
      } else if (
        node.nodeType === "UnaryOperation" &&
        ["++", "--", "delete"].includes(node.operator)
      ) {
        this.#assign(node.subExpression, undefined, owner);
      } else if (node.nodeType === "VariableDeclarationStatement") {
        this.#declare(node, owner);
      } else if (node.nodeType === "Return") {
        this.#pointEach(getResults(owner), node.expression, owner);
      } else if (node.nodeType === "FunctionCall" || node.nodeType === "ModifierInvocation") {
        accountedFor.add(getCalled(node));
        this.#add(writes, this.#writesOfCall(node, owner));
      } else if (node.nodeType === "InlineAssembly") {
        this.#assembly(node, writes);
      } else if (node.nodeType === "MemberAccess" && node.memberName === "selector") {
        accountedFor.add(node.expression);
      } else if (getTypeId(node).startsWith("t_function_internal") && !accountedFor.has(node)) {
        // A function that is passed around counts as called by whoever names it.
        const callee = this.#dispatch.getTarget(node, owner);
        if (callee)
          this.#add(writes, this.#seenFrom(owner, { callee, args: [] }, this.getWrites(callee)));
      }
    }
  }

  #writesOfCall(node: CallNode, owner: Owner): WriteTarget[] {
    const call = this.#dispatch.getCall(node, owner);
    if (call) return this.#seenFrom(owner, call, this.getWrites(call.callee));
    const name = getCalled(node);
    const type = getTypeId(name);
    if (/^t_function_(array|bytearray)(push|pop)/.test(type))
      return this.#targets(getReceiver(name), owner);
    if (/^t_function_bare(delegatecall|callcode)/.test(type)) return ["anything, by delegatecall"];
    return type.startsWith("t_function_internal_nonpayable")
      ? ["what a function pointer writes"]
      : [];
  }

  #declare({ declarations, initialValue }: VariableDeclarationStatement, owner: Owner): void {
    this.#pointEach(declarations, initialValue, owner);
    // Before 0.5 a struct or array declared without a value pointed at slot 0.
    const [first] = declarations;
    if (first?.storageLocation === "default" && !initialValue && isInStorage(first)) {
      this.#point(first.id, ["slot 0 onwards, by an uninitialised pointer"]);
    }
  }

  #assign(left: AnyNode, right: MaybeNode, owner: Owner, index = 0): void {
    const local = this.#locals.get(getReferencedId(left));
    if (left.nodeType === "TupleExpression") {
      for (const [place, part] of left.components.entries()) {
        if (part) this.#assign(part, right, owner, left.components.length > 1 ? place : index);
      }
    } else if (local) {
      this.#point(local.variable.id, this.#targets(right, owner, index));
    } else {
      this.#add(this.getWrites(owner), this.#targets(left, owner));
    }
  }

  #assembly(block: InlineAssembly, writes: Set<WriteTarget>): void {
    const { written, opaque, assignments } = assemblyEffects(block);
    const getTargets = (ids: number[]): WriteTarget[] => ids.flatMap((id) => this.#ofVariable(id));
    this.#add(writes, getTargets(written));
    this.#add(writes, opaque.map(describeInstruction));
    for (const { pointer, from } of assignments) {
      const variable = this.#locals.get(pointer)?.variable;
      if (variable)
        this.#point(pointer, from.length > 0 ? getTargets(from) : [plainType(variable) + AT_SLOT]);
    }
  }

  /** The storage that an expression, or the value at `index` of a tuple, lies in or points to. */
  #targets(node: MaybeNode, owner: Owner, index = 0): WriteTarget[] {
    if (!node) return [];
    const of = (part: MaybeNode, at = index): WriteTarget[] => this.#targets(part, owner, at);
    switch (node.nodeType) {
      case "Identifier":
        return this.#ofVariable(getReferencedId(node));
      case "MemberAccess":
        if (!isInStorage(node.expression)) return this.#ofVariable(getReferencedId(node));
        return of(node.expression, 0).map((target) => withMember(target, node));
      case "IndexAccess":
        return isInStorage(node.baseExpression) ? of(node.baseExpression, 0) : [];
      case "Conditional":
        return [...of(node.trueExpression), ...of(node.falseExpression)];
      case "TupleExpression":
        return node.components.length === 1
          ? of(node.components[0])
          : of(node.components[index], 0);
      case "Assignment":
        return of(node.leftHandSide);
      case "FunctionCall":
        return this.#returned(node, owner, index);
      default:
        return [];
    }
  }

  #returned(node: FunctionCall, owner: Owner, index: number): WriteTarget[] {
    if (node.kind === "typeConversion") return this.#targets(node.arguments[0], owner);
    const name = getCalled(node);
    const call = this.#dispatch.getCall(node, owner);
    if (!call && name.nodeType === "MemberAccess" && name.memberName === "push")
      return this.#targets(name.expression, owner);
    if (!call) return ["storage that a function pointer returns"];
    this.getWrites(call.callee);
    const result = getResults(call.callee)[index];
    return this.#seenFrom(owner, call, this.#ofVariable(result?.id));
  }

  /** A callee's targets, with its storage parameters replaced by what the caller passes. */
  #seenFrom(
    caller: Owner,
    { callee, args }: ResolvedCall,
    targets: Iterable<WriteTarget>,
  ): WriteTarget[] {
    return [...targets].flatMap((target) => {
      const position = callee.parameters.parameters.indexOf(target as VariableDeclaration);
      if (position < 0) return target;
      const given = args[position];
      return given ? this.#targets(given, caller) : "storage passed to a function pointer";
    });
  }

  #ofVariable(id: number | undefined): WriteTarget[] {
    const declared = this.#declarations.get(id);
    if (declared?.nodeType === "VariableDeclaration" && declared.stateVariable) return [declared];
    return [...(this.#locals.get(id)?.targets ?? [])];
  }

  #pointEach(variables: (VariableDeclaration | null)[], value: MaybeNode, owner: Owner): void {
    for (const [index, variable] of variables.entries()) {
      if (variable && isInStorage(variable))
        this.#point(variable.id, this.#targets(value, owner, index));
    }
  }

  #point(id: number, targets: WriteTarget[]): void {
    const local = this.#locals.get(id);
    if (local && isInStorage(local.variable)) this.#add(local.targets, targets);
  }

  #add(set: Set<WriteTarget>, targets: WriteTarget[]): void {
    const before = set.size;
    for (const target of targets) set.add(target);
    this.#grew ||= set.size > before;
  }
}

function getResults(owner: Owner): VariableDeclaration[] {
  return owner.nodeType === "FunctionDefinition" ? owner.returnParameters.parameters : [];
}

/** Whether an expression or variable refers to storage instead of holding a copy. */
function isInStorage(node: AnyNode): boolean {
  if (node.nodeType === "VariableDeclaration" && node.storageLocation === "storage") return true;
  return /^mapping\(| storage( ref| pointer)?$/.test(getTypeString(node));
}

/** In namespaced storage (ERC-7201), the members of the struct are the variables. */
function withMember(target: WriteTarget, access: MemberAccess): WriteTarget {
  const struct = plainType(access.expression);
  return target === struct + AT_SLOT ? `${struct}.${access.memberName}${AT_SLOT}` : target;
}

function describeInstruction(name: string): string {
  if (name === "sstore") return "a computed slot, by sstore";
  return name === "tstore" ? "transient storage, by tstore" : "anything, by delegatecall";
}
