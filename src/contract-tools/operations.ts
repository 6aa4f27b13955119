import type { AbiEvent, AbiFunction, AbiParameter } from "viem";
import { type AbiValue, parseAbiType } from "../abi/abi-type.js";
import { encodeValues } from "../abi/encode.js";
import { toSelector, toSignature } from "../abi/functions.js";
import type { Hex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { asRecord } from "./document/containers.js";
import type { ContractInterface } from "./interface.js";
import { argumentKeys, itemNames, takeFreeName } from "./names.js";
import { parseSchemaValue } from "./schema.js";
import { getBareSelector } from "./sources/guess.js";
import { detectStandards, detectUnits, type Unit } from "./standards.js";

const RESERVED = { read: [], write: ["simulate"], payable: ["simulate", "value"] };
const LONGEST_COMMENT = 400;
const LONGEST_ARGUMENT_COMMENT = 200;

export type Argument = {
  key: string;
  param: AbiParameter;
  unit: Unit | undefined;
  comment: string | undefined;
};

/** A function as a tool has it. Its comments are sanitized. */
export type Operation = {
  /** Without a prefix. It depends on the whole ABI, so a filter does not change it. */
  name: string;
  kind: "read" | "write" | "payable";
  item: AbiFunction;
  signature: string;
  selector: Hex;
  /** `bare`: only the selector is known, and the one argument is what follows it. */
  guess: "named" | "bare" | undefined;
  arguments: Argument[];
  /** The keys for the sender and the block, which give way to the function's own arguments. */
  keys: { from: string; block: string };
  resultUnit: Unit | undefined;
  comment: string | undefined;
};

export type EventStream = { name: string; item: AbiEvent; comment: string | undefined };

export function listOperations(contract: ContractInterface): Operation[] {
  const functions = contract.abi.filter((item) => item.type === "function");
  const names = itemNames(functions);
  const standards = detectStandards(contract.abi);
  const guessed = new Set(contract.guessed);
  return functions.map((item, index) => {
    const signature = toSignature(item);
    const isGuess = guessed.has(signature);
    const bare = isGuess ? getBareSelector(item) : undefined;
    const kind = getKind(item, isGuess);
    const units = detectUnits(standards, signature);
    const { comment, params } = findComments(contract, "methods", signature);
    const keys = argumentKeys(item.inputs, RESERVED[kind]);
    const taken = new Set(keys);
    const control = (key: string): string =>
      takeFreeName(taken.has(key) ? `tx_${key}` : key, taken);
    return {
      name: names[index] as string,
      kind,
      item,
      signature: bare ?? signature,
      selector: bare ?? toSelector(item),
      guess: bare ? "bare" : isGuess ? "named" : undefined,
      arguments: item.inputs.map((param, i) => ({
        key: keys[i] as string,
        param,
        unit: units.inputs?.[i],
        comment: joinComments([params[param.name ?? ""]], LONGEST_ARGUMENT_COMMENT),
      })),
      keys: { from: control("from"), block: control("block_number") },
      resultUnit: item.outputs.length === 1 ? units.result : undefined,
      comment,
    };
  });
}

export function listEventStreams(contract: ContractInterface): EventStream[] {
  const events = contract.abi.filter((item) => item.type === "event");
  const names = itemNames(events);
  return events.map((item, i) => {
    const { comment } = findComments(contract, "events", toSignature(item));
    return { name: names[i] as string, item, comment };
  });
}

/** The values of a tool's arguments, and the calldata that carries them. */
export function encodeOperation(
  operation: Operation,
  input: Record<string, unknown>,
): { values: AbiValue[]; data: Hex } {
  const { item, selector, guess } = operation;
  const values = operation.arguments.map(({ key, param }) =>
    parseSchemaValue(parseAbiType(param), input[key], key),
  );
  const encoded = guess === "bare" ? (values[0] as Hex) : encodeValues(item.inputs, values);
  return { values, data: `${selector}${encoded.slice(2)}` };
}

function getKind({ stateMutability }: AbiFunction, isGuess: boolean): Operation["kind"] {
  if (stateMutability === "payable") return "payable";
  return isGuess || stateMutability === "nonpayable" ? "write" : "read";
}

function findComments(
  { userdoc, devdoc }: ContractInterface,
  section: "methods" | "events",
  signature: string,
): { comment: string | undefined; params: Record<string, unknown> } {
  const entryIn = (doc: unknown): Record<string, unknown> =>
    asRecord(asRecord(asRecord(doc)[section])[signature]);
  const { details, params, returns } = entryIn(devdoc);
  const results = joinComments(Object.values(asRecord(returns)), LONGEST_ARGUMENT_COMMENT);
  const parts = [entryIn(userdoc).notice, details, results && `Returns: ${results}`];
  return { comment: joinComments(parts, LONGEST_COMMENT), params: asRecord(params) };
}

function joinComments(parts: unknown[], cap: number): string | undefined {
  const texts = parts.filter((part) => typeof part === "string");
  // A comment is shown in double quotes, which it must not be able to close.
  return sanitize(texts.join(" ").replaceAll('"', "'"), cap) || undefined;
}
