// Without the optimizer solc computes a constant as the code runs, so the code need not hold its value.
import type { FunctionCall, Literal, VariableDeclaration, YulLiteral } from "solidity-ast";
import { bytesToHex, hexToBuffer, keccak, wordToHex } from "../../../primitives/bytes.js";
import type { Declarations } from "../declarations.js";
import { namespaceSlot } from "../namespaces.js";
import { getName, getTypeString, type MaybeNode } from "../nodes.js";

type Value = bigint | Buffer | undefined;

const DEEPEST = 64;
const LONGEST_HASHED = 1024;
const OPERATORS: Record<string, (left: bigint, right: bigint) => bigint> = {
  "&": (left, right) => left & right,
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
};

/** The values of the expressions with which slots are written: literals, hashes, masks and offsets. */
export class ConstantEvaluator {
  readonly #declarations: Declarations;
  readonly #values = new Map<VariableDeclaration, Value>();

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
  }

  /** The word that an expression, or the declaration of a constant, comes to. */
  computeWord(node: MaybeNode): bigint | undefined {
    const value = this.#compute(node, 0);
    return typeof value === "bigint" ? value : undefined;
  }

  #compute(node: MaybeNode, depth: number): Value {
    if (!node || depth > DEEPEST) return undefined;
    const compute = (part: MaybeNode): Value => this.#compute(part, depth + 1);
    switch (node.nodeType) {
      case "Literal":
      case "YulLiteral":
        return parseLiteral(node);
      case "Identifier":
      case "MemberAccess":
        return compute(this.#declarations.getNamedBy(node));
      case "VariableDeclaration":
        if (node.constant && !this.#values.has(node)) this.#values.set(node, compute(node.value));
        return this.#values.get(node);
      case "TupleExpression":
        if (node.isInlineArray || node.components.length !== 1) return undefined;
        return compute(node.components[0]);
      case "UnaryOperation": {
        const value = node.operator === "~" ? compute(node.subExpression) : undefined;
        return typeof value === "bigint" ? BigInt.asUintN(256, ~value) : undefined;
      }
      case "BinaryOperation": {
        const operate = OPERATORS[node.operator];
        if (!operate) return undefined;
        const [left, right] = [compute(node.leftExpression), compute(node.rightExpression)];
        if (typeof left !== "bigint" || typeof right !== "bigint") return undefined;
        return BigInt.asUintN(256, operate(left, right));
      }
      case "FunctionCall":
        return computeCall(node, compute);
      default:
        return undefined;
    }
  }
}

function parseLiteral(literal: Literal | YulLiteral): Value {
  if (literal.kind !== "number") {
    const isText = literal.nodeType === "Literal" && literal.kind !== "bool";
    return isText ? Buffer.from(literal.hexValue, "hex") : undefined;
  }
  if (literal.nodeType === "Literal" && literal.subdenomination) return undefined;
  const digits = literal.value?.replaceAll("_", "") ?? "";
  const value = /^(0x[\da-f]{1,80}|\d{1,110})$/i.test(digits) ? BigInt(digits) : undefined;
  return value !== undefined && value >> 256n === 0n ? value : undefined;
}

function computeCall(call: FunctionCall, compute: (node: MaybeNode) => Value): Value {
  const { expression: callee, arguments: args } = call;
  const receiver = callee.nodeType === "MemberAccess" ? callee.expression : undefined;
  const name = `${receiver && getName(receiver) === "abi" ? "abi." : ""}${getName(callee)}`;
  if (name === "abi.encode") {
    const words = args.map(compute);
    if (!words.every((word) => typeof word === "bigint")) return undefined;
    return Buffer.concat(words.map((word) => hexToBuffer(wordToHex(word))));
  }
  if (args.length > 1) return undefined;
  if (callee.nodeType === "ElementaryTypeNameExpression") {
    const value = compute(args[0]);
    const kept = typeof value === "bigint" ? ["uint256", "bytes32"] : ["bytes memory"];
    return kept.includes(getTypeString(call)) ? value : undefined;
  }
  const derives = name === "erc7201" || name === "erc7201Slot";
  if (!derives && name !== "keccak256" && name !== "abi.encodePacked") return undefined;
  const data = compute(args[0] ?? receiver);
  if (!Buffer.isBuffer(data) || data.length > LONGEST_HASHED) return undefined;
  if (derives) return namespaceSlot(data.toString());
  return name === "keccak256" ? BigInt(keccak(bytesToHex(data))) : data;
}
