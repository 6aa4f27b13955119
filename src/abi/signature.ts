import type { AbiEvent, AbiFunction, AbiParameter } from "viem";
import { type AbiError, DEEPEST_TYPE, isIdentifier, parseAbiType } from "./abi-type.js";
import { describeInput, refuse } from "./invalid-input.js";

type Declared = { function: AbiFunction; event: AbiEvent; error: AbiError };
type Parameter = AbiParameter & { indexed?: boolean };

const LONGEST_SIGNATURE = 10_000;
const ALIASES = new Map([
  ["uint", "uint256"],
  ["int", "int256"],
]);
const LOCATIONS = ["memory", "calldata", "payable"];
const MUTABILITIES = ["view", "pure", "payable"] as const;
const MODIFIERS = ["external", "public", "virtual", "override", "nonpayable", "anonymous"];
const EXAMPLES = {
  function: "balanceOf(address) returns (uint256)",
  event: "Transfer(address indexed from, address indexed to, uint256 value)",
  error: "Short(uint256 got, uint256 need)",
};

/** Reads a signature as it is hashed, as Solidity declares it, or as cast takes it: `f(uint)(bool)`. */
export function parseSignature<Kind extends keyof Declared>(
  text: string,
  kind: Kind,
  label: string,
): Declared[Kind] {
  if (text.length > LONGEST_SIGNATURE) {
    throw refuse(label, text, `is too long for a signature: the limit is ${LONGEST_SIGNATURE}.`);
  }
  const tokens = new Tokens(text, (found) =>
    refuse(label, text, `cannot be read at ${found}. Write it like ${EXAMPLES[kind]}.`),
  );
  if (tokens.peek(1) !== "(") tokens.skip(kind);
  const name = tokens.identifier();
  const inputs = readParameters(tokens, 0);
  const words: string[] = [];
  while ([...MUTABILITIES, ...MODIFIERS].includes(tokens.peek())) words.push(tokens.next());
  const hasOutputs = kind === "function" && (tokens.skip("returns") || tokens.peek() === "(");
  const outputs = hasOutputs ? readParameters(tokens, 0) : [];
  tokens.skip(";");
  tokens.expect("");
  for (const param of [...inputs, ...outputs]) parseAbiType(param);

  const stateMutability = MUTABILITIES.find((word) => words.includes(word)) ?? "nonpayable";
  const declared: Declared = {
    function: { type: "function", name, inputs, outputs, stateMutability },
    event: { type: "event", name, inputs, anonymous: words.includes("anonymous") },
    error: { type: "error", name, inputs },
  };
  return declared[kind];
}

/** Reads one line of an ABI written as text. A line with no keyword is a function. */
export function parseDeclaration(text: string, label: string): Declared[keyof Declared] {
  const keyword = /^\s*(event|error)\s/.exec(text)?.[1] as "event" | "error" | undefined;
  return parseSignature(text, keyword ?? "function", label);
}

function readParameters(tokens: Tokens, depth: number): Parameter[] {
  if (depth > DEEPEST_TYPE) throw tokens.failure(`a nesting deeper than ${DEEPEST_TYPE}`);
  tokens.expect("(");
  const params: Parameter[] = [];
  if (tokens.skip(")")) return params;
  do params.push(readParameter(tokens, depth));
  while (tokens.skip(","));
  tokens.expect(")");
  return params;
}

function readParameter(tokens: Tokens, depth: number): Parameter {
  if (tokens.peek(1) === "(") tokens.skip("tuple");
  const components = tokens.peek() === "(" ? readParameters(tokens, depth + 1) : undefined;
  const base = components ? "tuple" : tokens.identifier();
  let type = ALIASES.get(base) ?? base;
  if (base === "address") tokens.skip("payable");
  while (tokens.peek().startsWith("[")) type += tokens.next().replace(/\s/g, "");
  const indexed = tokens.skip("indexed");
  if (LOCATIONS.includes(tokens.peek())) tokens.next();
  const name = isIdentifier(tokens.peek()) ? tokens.next() : "";
  return { name, type, ...(components && { components }), ...(indexed && { indexed }) };
}

class Tokens {
  readonly failure: (found: string) => Error;
  readonly #tokens: string[];
  #position = 0;

  constructor(text: string, failure: (found: string) => Error) {
    this.#tokens = text.match(/[\w$]+|\[[\d\s]*\]|\S/gu) ?? [];
    this.failure = failure;
  }

  /** Empty at the end of the text. */
  peek(ahead = 0): string {
    return this.#tokens[this.#position + ahead] ?? "";
  }

  next(): string {
    return this.#tokens[this.#position++] ?? "";
  }

  skip(token: string): boolean {
    if (this.peek() !== token) return false;
    this.#position++;
    return true;
  }

  expect(token: string): void {
    if (!this.skip(token)) throw this.#unexpected();
  }

  identifier(): string {
    if (!isIdentifier(this.peek())) throw this.#unexpected();
    return this.next();
  }

  #unexpected(): Error {
    return this.failure(this.peek() === "" ? "its end" : describeInput(this.peek()));
  }
}
