import type { FunctionCall } from "solidity-ast";
import { type AnyNode, getAssemblyText, getName, getSpan, getString, listNodes } from "../nodes.js";
import { type CallSite, compact, type Raise } from "../source-index.js";

export function toCallSites(node: AnyNode): CallSite[] {
  if (node.nodeType === "ModifierInvocation") {
    const { name } = node.modifierName;
    const arity = node.arguments?.length ?? 0;
    return [{ name: name.slice(name.lastIndexOf(".") + 1), offset: getSpan(node).start, arity }];
  }
  if (node.nodeType !== "FunctionCall") return [];
  const { expression } = node;
  const callee = expression.nodeType === "FunctionCallOptions" ? expression.expression : expression;
  const name = getName(callee);
  if (name === undefined) return [];
  const qualifier =
    callee.nodeType === "MemberAccess" ? (getName(callee.expression) ?? "") : undefined;
  // These built-ins are most of the calls in a library like forge-std.
  if (qualifier === "abi") return [];
  const site = { name, offset: getSpan(callee).end - name.length, arity: node.arguments.length };
  return [compact({ ...site, qualifier, text: getString(node.arguments[0]) })];
}

export function toRaises(node: AnyNode): Raise[] {
  if (node.nodeType === "RevertStatement") return [toRaise(node, node.errorCall, [node.errorCall])];
  if (node.nodeType !== "FunctionCall" || node.expression.nodeType !== "Identifier") return [];
  const { name } = node.expression;
  if (name === "require") return [toRaise(node, node, node.arguments.slice(1))];
  return name === "revert" ? [toRaise(node, node, node.arguments)] : [];
}

function toRaise(statement: AnyNode, call: FunctionCall, reason: AnyNode[]): Raise {
  const words = listNodes(reason).flatMap((node) => getName(node) ?? getString(node) ?? []);
  return { start: getSpan(statement).start, end: getSpan(call).end, words };
}

/** What a node of assembly calls. */
export function toInstructions(node: AnyNode): string[] {
  if (node.nodeType === "YulFunctionCall") return [node.functionName.name];
  return getAssemblyText(node).match(/\b\w+(?=\()/g) ?? [];
}
