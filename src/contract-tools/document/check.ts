import type { AbiEvent } from "viem";
import { type AbiItem, DEEPEST_TYPE, elementaryType, isIdentifier } from "../../abi/abi-type.js";
import { toSelector, toSignature } from "../../abi/functions.js";
import { describeInput } from "../../abi/invalid-input.js";
import { parseAbi } from "../../abi/parse-abi.js";
import { getErrorMessage } from "../../primitives/errors.js";
import { type Fields, isRecord } from "../../primitives/json.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { JsonPath } from "./json-map.js";
import { withoutStructs } from "./structs.js";

/** An error makes an ABI unusable. A warning is about what was assumed or left out. */
export type AbiProblem = { severity: "error" | "warning"; path: JsonPath; message: string };

const KINDS = ["function", "event", "error", "constructor", "fallback", "receive"];
const MUTABILITIES = ["pure", "view", "nonpayable", "payable"];
const COMMON_TYPES = [
  "address",
  "bool",
  "string",
  "bytes",
  "bytes32",
  "uint256",
  "int256",
  "tuple",
];
const FIELDS = ["type", "name", "inputs", "outputs", "stateMutability"];

/** Every flaw of an ABI's entries, with paths from the list, and the entries that can be used. */
export function checkEntries(entries: unknown[]): { abi: AbiItem[]; flaws: AbiProblem[] } {
  const checker = new Checker();
  for (const [index, entry] of withoutStructs(entries)) checker.entry(entry, [index]);
  if (entries.length === 0) checker.warn([], "The ABI has no entries.");
  return { abi: checker.abi, flaws: checker.flaws };
}

class Checker {
  readonly abi: AbiItem[] = [];
  readonly flaws: AbiProblem[] = [];
  readonly #seen = new Map<string, AbiItem>();
  #isUsable = true;

  warn(path: JsonPath, message: string): void {
    this.flaws.push({ severity: "warning", path, message });
  }

  entry(entry: unknown, path: JsonPath): void {
    this.#isUsable = true;
    if (isRecord(entry)) this.#fields(entry, path);
    else if (typeof entry !== "string") {
      this.#fail(path, `An entry is an object or a signature, not ${describeInput(entry)}.`);
    }
    if (!this.#isUsable) return;
    try {
      this.#add(parseAbi([entry], "The entry")[0] as AbiItem, path);
    } catch (error) {
      this.#fail(path, getErrorMessage(error).replace(/^The entry\[0\]/, "The entry"));
    }
  }

  #fail(path: JsonPath, message: string): void {
    this.#isUsable = false;
    this.flaws.push({ severity: "error", path, message });
  }

  #fields(entry: Fields, path: JsonPath): void {
    const { type = "function", name } = entry;
    if (typeof type !== "string" || !KINDS.includes(type)) {
      const hint = didYouMean(describeInput(type).replaceAll('"', ""), KINDS);
      const next = hint || ` The kinds are ${KINDS.join(", ")}.`;
      this.#fail([...path, "type"], `${describeWord(type)} is not a kind of entry.${next}`);
      return;
    }
    if (entry.type === undefined) this.warn(path, "It has no type, so it is read as a function.");
    const isNamed = ["function", "event", "error"].includes(type);
    if (isNamed && name === undefined) this.#fail(path, `The ${type} has no name.`);
    else if (isNamed && (typeof name !== "string" || !isIdentifier(name))) {
      this.#fail([...path, "name"], `${describeWord(name)} is not a Solidity name.`);
    }
    for (const key of Object.keys(entry)) {
      // `input` for `inputs` would silently change the selector.
      const meant = FIELDS.find((field) => [field, `${field}s`].some((word) => isLike(key, word)));
      if (meant && !(meant in entry)) {
        this.#fail([...path, key], `${describeInput(key)} is not a field. Did you mean ${meant}?`);
      }
    }
    if (isNamed && entry.inputs === undefined) {
      this.warn(path, "It has no inputs, so it is read as taking none.");
    }
    this.#parameters(entry.inputs ?? [], [...path, "inputs"], 0);
    if (type !== "function") return;
    this.#parameters(entry.outputs ?? [], [...path, "outputs"], 0);
    this.#mutability(entry, path);
  }

  #mutability({ stateMutability, constant, payable }: Fields, path: JsonPath): void {
    const at = [...path, "stateMutability"];
    for (const [key, flag] of Object.entries({ constant, payable })) {
      if (flag === undefined || typeof flag === "boolean") continue;
      this.#fail([...path, key], `${key} is ${describeInput(flag)}, not true or false.`);
    }
    if (stateMutability === undefined) {
      if (constant !== undefined || payable !== undefined) return;
      this.warn(path, "It has neither stateMutability nor constant, so it is treated as a write.");
    } else if (typeof stateMutability !== "string" || !MUTABILITIES.includes(stateMutability)) {
      this.#fail(at, `${describeWord(stateMutability)} is none of ${MUTABILITIES.join(", ")}.`);
    } else if (
      constant === !["view", "pure"].includes(stateMutability) ||
      payable === (stateMutability !== "payable")
    ) {
      this.warn(at, `constant or payable contradicts "${stateMutability}", which is what counts.`);
    }
  }

  #parameters(list: unknown, path: JsonPath, depth: number): void {
    if (!Array.isArray(list)) {
      this.#fail(path, `Parameters are a list, not ${describeInput(list)}.`);
      return;
    }
    const names = new Set<unknown>();
    for (const [index, param] of list.entries()) {
      const at = [...path, index];
      if (!isRecord(param) || typeof param.type !== "string") {
        this.#fail(at, 'The parameter has no type. Write it like {"name": "a", "type": "bool"}.');
        continue;
      }
      if (param.name && names.has(param.name)) {
        this.warn([...at, "name"], `Two parameters are named ${describeInput(param.name)}.`);
      }
      names.add(param.name);
      this.#type(param.type, param.components, at, depth);
    }
  }

  #type(type: string, components: unknown, path: JsonPath, outer: number): void {
    const at = [...path, "type"];
    const [base = "", ...sizes] = type.split("[");
    const depth = outer + sizes.length;
    const shown = describeWord(type);
    if (depth > DEEPEST_TYPE) {
      this.#fail(at, `A type may nest ${DEEPEST_TYPE} levels at most.`);
    } else if (!sizes.every((size) => /^([1-9]\d{0,8})?\]$/.test(size))) {
      this.#fail(at, `${shown} has a bad array size. Write [] or a length from 1, such as [2].`);
    } else if (base === "tuple") {
      if (Array.isArray(components) && components.length > 0) {
        this.#parameters(components, [...path, "components"], depth + 1);
      } else this.#fail(path, "The tuple has no components. List its fields there.");
    } else if (base === "uint" || base === "int") {
      this.warn(at, `${shown} is read with 256 bits. A compiler writes ${base}256.`);
    } else if (/^u?fixed(\d+x\d+)?$/.test(base)) {
      this.#isUsable = false;
      this.warn(
        at,
        `${shown} is a fixed-point type, which is not supported: its entry is left out.`,
      );
    } else if (!elementaryType(base)) {
      this.#fail(at, `${shown} is not an ABI type.${adviceOn(base)}`);
    }
  }

  #add(item: AbiItem, path: JsonPath): void {
    if (item.type === "event") this.#indexed(item, path);
    if (!this.#isUsable) return;
    const earlier = this.#seen.get(getEntryKey(item));
    if (!earlier) {
      this.#seen.set(getEntryKey(item), item);
      this.abi.push(item);
      return;
    }
    const subject = "name" in item ? sanitize(toSignature(item)) : `The ${item.type}`;
    if (item.type === "function" && earlier.type === "function") {
      if (toSignature(earlier) !== toSignature(item)) {
        const other = sanitize(toSignature(earlier));
        this.#fail(path, `${subject} has the selector of ${other}, ${toSelector(item)}.`);
        return;
      }
    }
    this.warn(path, `${subject} is declared twice. The first one counts.`);
  }

  #indexed(event: AbiEvent, path: JsonPath): void {
    const most = event.anonymous ? 4 : 3;
    const indexed = event.inputs.filter((param) => param.indexed).length;
    if (indexed <= most) return;
    this.#fail(path, `${event.name} has ${indexed} indexed parameters; a log holds ${most}.`);
  }
}

/** Equal for two entries that a contract, or a log, could not tell apart. */
export function getEntryKey(item: AbiItem): string {
  if (item.type === "function") return toSelector(item);
  if (!("name" in item)) return item.type;
  const indexed = item.type === "event" ? item.inputs.map((param) => Boolean(param.indexed)) : [];
  return `${item.type} ${toSignature(item)} ${indexed}`;
}

/** Sanitizing trims, which would hide what is wrong with "view ". */
function describeWord(word: unknown): string {
  const isPadded = typeof word === "string" && word !== word.trim();
  return describeInput(word) + (isPadded ? ", with its stray space," : "");
}

function isLike(key: string, field: string): boolean {
  const plain = key.toLowerCase().replaceAll("_", "");
  return [plain, `${plain}s`].includes(field.toLowerCase());
}

function adviceOn(base: string): string {
  if (/^u?int\d+$/.test(base)) return " An integer has 8 to 256 bits, in steps of 8.";
  if (/^bytes\d+$/.test(base)) return " Fixed bytes have 1 to 32.";
  return (
    didYouMean(base, COMMON_TYPES) ||
    " Write a struct as a tuple, an enum as uint8 and a contract as address."
  );
}
