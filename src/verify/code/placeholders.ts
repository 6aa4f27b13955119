import { decodeWord } from "../../abi/decode.js";
import { encodeValue } from "../../abi/encode.js";
import { formatTyped } from "../../abi/format.js";
import { parseAddress, parseWord } from "../../abi/values.js";
import { type Address, checksumAddress, type Hex, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Bytecode, ImmutableRange } from "../../project/types.js";
import { toAbiType } from "../../storage-layout/layout.js";
import { parseStored } from "../../storage-layout/packed.js";
import { Inconclusive } from "../inconclusive.js";
import type { Findings } from "../verdict.js";
import { valuesAt } from "./compare-bytes.js";

/** A value that is written into code after compiling: an immutable, or a library's address. */
export type Placeholder = {
  kind: "immutable" | "library";
  /** An immutable's AST id, or a library's `path:Name`. */
  id: string;
  name: string;
  ranges: ImmutableRange[];
  expected?: Hex;
  /** Why it needs no assertion. */
  because?: string;
};

export function listPlaceholders({ immutables, links }: Bytecode): Placeholder[] {
  const placeholders = new Map<string, Placeholder>();
  for (const range of immutables) {
    const { id = "", name = id } = range;
    const create = (): Placeholder => ({ kind: "immutable", id, name: sanitize(name), ranges: [] });
    getOrInsert(placeholders, id, create).ranges.push(range);
  }
  const libraries = Object.entries(links).map(([id, ranges]): Placeholder => {
    return { kind: "library", id, name: sanitize(id.slice(id.lastIndexOf(":") + 1)), ranges };
  });
  return [...placeholders.values(), ...libraries];
}

/** Sets what an immutable or a library, given by name or id, must be. */
export function expectIn(
  placeholders: Placeholder[],
  kind: Placeholder["kind"],
  name: string,
  value: unknown,
): Placeholder {
  const ofKind = placeholders.filter((placeholder) => placeholder.kind === kind);
  const [placeholder, ...others] = ofKind.filter((one) => one.id === name || one.name === name);
  if (!placeholder || others.length > 0) {
    const names = ofKind.map((one) =>
      one.id === one.name ? one.name : `${one.name} (${sanitize(one.id)})`,
    );
    const cause = placeholder ? `more than one ${kind}` : `no ${kind}`;
    const known = ofKind.map((one) => one.name);
    const hint = placeholder ? "" : didYouMean(name, known);
    const message = `The code has ${cause} ${sanitize(name, 100)}.${hint} It has ${sanitize(names.join(", "), 600) || "none"}.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const type = placeholder.ranges[0]?.type;
  const label = `The value for ${placeholder.name}${type?.underlying ? `, a ${sanitize(type.label)} that wraps ${type.underlying},` : ""}`;
  const expected =
    kind === "library" ? parseAddress(value, label) : computeWord(placeholder, value, label);
  if (placeholder.expected !== undefined && placeholder.expected !== expected) {
    const message = `The assertions contradict each other: ${placeholder.name} is given two values. Keep one.`;
    throw new Inconclusive("contradictory", message);
  }
  placeholder.expected = expected;
  return placeholder;
}

/** The immutables of which nothing is expected yet. */
export function listUnasserted(placeholders: Placeholder[]): Placeholder[] {
  return placeholders.filter(({ kind, expected }) => kind === "immutable" && !expected);
}

/** An immutable that holds one of these words needs no assertion. */
export function accountFor(
  placeholders: Placeholder[],
  code: Hex,
  words: Hex[],
  because: string,
): void {
  for (const placeholder of listUnasserted(placeholders)) {
    const expected = valuesAt(code, placeholder.ranges).find((value) => words.includes(value));
    if (expected) Object.assign(placeholder, { expected, because });
  }
}

export function accountForAddress(
  placeholders: Placeholder[],
  deployed: { address: Address; code: Hex },
): void {
  accountFor(placeholders, deployed.code, [wordToHex(BigInt(deployed.address))], "its own address");
}

/** With no type to go by, bytes are padded on the left, as an address is. */
function computeWord({ ranges }: Placeholder, value: unknown, label: string): Hex {
  const stored = ranges[0]?.type;
  const type = stored && toAbiType(stored);
  if (type) return encodeValue(type, parseStored(stored, type, value, label));
  if (typeof value === "boolean") return wordToHex(BigInt(value));
  const isAddress = typeof value === "string" && /^0x[0-9a-f]{40}$/i.test(value);
  if (isAddress) return wordToHex(BigInt(parseAddress(value, label)));
  return wordToHex(parseWord(typeof value === "bigint" ? `${value}` : value, label));
}

export function formatPlaceholder({ kind, ranges }: Placeholder, value: Hex): string {
  if (kind === "library") return checksumAddress(value);
  const type = ranges[0]?.type && toAbiType(ranges[0].type);
  const decoded = type && decodeWord(type, BigInt(value));
  return type && decoded !== undefined ? formatTyped(type, decoded) : value;
}

/** Checks the placeholders of code that matches otherwise. `strict` takes an unasserted one as a mismatch. */
export function checkPlaceholders(
  placeholders: Placeholder[],
  code: Hex,
  strict: boolean,
  findings: Findings,
): void {
  for (const placeholder of placeholders) {
    const { kind, name: variable, ranges } = placeholder;
    const values = valuesAt(code, ranges);
    const actual = values.map((value) => formatPlaceholder(placeholder, value)).join(" and ");
    const what = `${kind === "library" ? "Library" : "Immutable"} ${variable}`;
    // The compiler writes one value to every place, so code with two was not made by it.
    const holds = values.length === 1 && (placeholder.expected ?? values[0]) === values[0];
    if (holds && placeholder.expected !== undefined) {
      findings.checked.push(
        `${what} = ${actual}${placeholder.because ? `, ${placeholder.because}` : ""}`,
      );
    } else if (holds && !strict) {
      // A library's address decides nothing, once the code there is checked.
      const list = kind === "library" ? findings.unchecked : findings.omitted;
      list.push(`${what}, which is ${actual}: not asserted.`);
    } else {
      const unstated = holds ? "(not asserted)" : "one value";
      const expected =
        placeholder.expected === undefined
          ? unstated
          : formatPlaceholder(placeholder, placeholder.expected);
      findings.mismatches.push({ kind, variable, offset: ranges[0]?.start ?? 0, expected, actual });
    }
  }
}
