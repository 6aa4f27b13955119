import { type AnyNode, getSpan, type MaybeNode } from "../nodes.js";
import type { Condition } from "../source-index.js";
import type { Punctuation } from "./punctuation.js";

/** The conditions that a node itself is. */
export function toConditions(node: AnyNode, punctuation: Punctuation): Condition[] {
  const whole = (keyword: string): Condition[] => {
    const { start, end } = getSpan(node);
    return [{ keyword, start, end, bodyEnd: end }];
  };
  const governing = (keyword: string, end: number, body: AnyNode): Condition[] => [
    { keyword, start: getSpan(node).start, end, bodyEnd: getSpan(body).end },
  ];
  const closeAfter = (last: MaybeNode): number =>
    punctuation.find(/\)/, last ? getSpan(last).end : getSpan(node).start).end;

  switch (node.nodeType) {
    case "IfStatement":
      return governing("if", closeAfter(node.condition), node.trueBody);
    case "WhileStatement":
      return governing("while", closeAfter(node.condition), node.body);
    case "ForStatement": {
      const last = node.loopExpression ?? node.condition ?? node.initializationExpression;
      return governing("for", closeAfter(last), node.body);
    }
    case "DoWhileStatement": {
      const body = getSpan(node.body);
      const { start } = punctuation.find(/while/, body.end);
      const end = closeAfter(node.condition);
      return [
        ...governing("do", body.start, node.body),
        { keyword: "while", start, end, bodyEnd: end },
      ];
    }
    case "FunctionCall": {
      const name = node.expression.nodeType === "Identifier" && node.expression.name;
      return name === "require" || name === "assert" ? whole(name) : [];
    }
    case "BinaryOperation":
      return node.operator === "&&" || node.operator === "||" ? whole("") : [];
    case "Conditional":
      return whole("");
    case "YulIf":
      return governing("if", getSpan(node.condition).end, node.body);
    case "YulForLoop":
      return governing("for", getSpan(node.post).end, node.body);
    case "YulSwitch":
      return governing("switch", getSpan(node.expression).end, node);
    case "YulCase":
      return node.value === "default" ? [] : governing("case", getSpan(node.value).end, node.body);
    default:
      return [];
  }
}
