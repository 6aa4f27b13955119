import { decodeWord } from "../../abi/decode.js";
import { encodeValue } from "../../abi/encode.js";
import { formatTyped } from "../../abi/format.js";
import { parseAddress, parseWord } from "../../abi/values.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { checksumAddress } from "../../primitives/hex.js";
import { didYouMean } from "../../primitives/nearest.js";
import { inert } from "../../primitives/sanitize.js";
import type { Bytecode, ImmutableRange } from "../../project/types.js";
import { abiTypeOf } from "../../storage-layout/layout.js";
import { parseStored } from "../../storage-layout/packed.js";
import { Doubt } from "../inconclusive.js";
import type { Findings } from "../verdict.js";
import { valuesAt } from "./compare-bytes.js";

/** A value that is written into code after compiling: an immutable, or a library's address. */
export type Hole = {
  kind: "immutable" | "library";
  /** An immutable's AST id, or a library's `path:Name`. */
  id: string;
  name: string;
  ranges: ImmutableRange[];
  expected?: Hex;
  /** Why it needs no assertion. */
  because?: string;
};

export function holesOf({ immutables, links }: Bytecode): Hole[] {
  const holes = new Map<string, Hole>();
  for (const range of immutables) {
    const { id = "", name = id } = range;
    const hole = holes.get(id) ?? { kind: "immutable", id, name: inert(name), ranges: [] };
    hole.ranges.push(range);
    holes.set(id, hole);
  }
  const libraries = Object.entries(links).map(([id, ranges]): Hole => {
    return { kind: "library", id, name: inert(id.slice(id.lastIndexOf(":") + 1)), ranges };
  });
  return [...holes.values(), ...libraries];
}

/** Sets what an immutable or a library, given by name or id, must be. */
export function expectIn(holes: Hole[], kind: Hole["kind"], name: string, value: unknown): Hole {
  const ofKind = holes.filter((hole) => hole.kind === kind);
  const [hole, ...others] = ofKind.filter((one) => one.id === name || one.name === name);
  if (!hole || others.length > 0) {
    const names = ofKind.map((one) =>
      one.id === one.name ? one.name : `${one.name} (${inert(one.id)})`,
    );
    const cause = hole ? `more than one ${kind}` : `no ${kind}`;
    const hint = hole
      ? ""
      : didYouMean(
          name,
          ofKind.map((one) => one.name),
        );
    const message = `The code has ${cause} ${inert(name, 100)}.${hint} It has ${inert(names.join(", "), 600) || "none"}.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const type = hole.ranges[0]?.type;
  const label = `The value for ${hole.name}${type?.underlying ? `, a ${inert(type.label)} that wraps ${type.underlying},` : ""}`;
  const expected = kind === "library" ? parseAddress(value, label) : wordOf(hole, value, label);
  if (hole.expected !== undefined && hole.expected !== expected) {
    const message = `The assertions contradict each other: ${hole.name} is given two values. Keep one.`;
    throw new Doubt("contradictory", message);
  }
  hole.expected = expected;
  return hole;
}

/** An immutable that holds one of these words needs no assertion. */
export function accountFor(holes: Hole[], code: Hex, words: Hex[], because: string): void {
  for (const hole of holes.filter(({ kind, expected }) => kind === "immutable" && !expected)) {
    const expected = valuesAt(code, hole.ranges).find((value) => words.includes(value));
    if (expected) Object.assign(hole, { expected, because });
  }
}

export function accountForAddress(holes: Hole[], deployed: { address: Address; code: Hex }): void {
  accountFor(holes, deployed.code, [wordToHex(BigInt(deployed.address))], "its own address");
}

/** With no type to go by, bytes are padded on the left, as an address is. */
function wordOf({ ranges }: Hole, value: unknown, label: string): Hex {
  const stored = ranges[0]?.type;
  const type = stored && abiTypeOf(stored);
  if (type) return encodeValue(type, parseStored(stored, type, value, label));
  if (typeof value === "boolean") return wordToHex(BigInt(value));
  const isAddress = typeof value === "string" && /^0x[0-9a-f]{40}$/i.test(value);
  if (isAddress) return wordToHex(BigInt(parseAddress(value, label)));
  return wordToHex(parseWord(typeof value === "bigint" ? `${value}` : value, label));
}

export function showHole({ kind, ranges }: Hole, value: Hex): string {
  if (kind === "library") return checksumAddress(value);
  const type = ranges[0]?.type && abiTypeOf(ranges[0].type);
  const decoded = type && decodeWord(type, BigInt(value));
  return type && decoded !== undefined ? formatTyped(type, decoded) : value;
}

/** Checks the holes of code that matches otherwise. `strict` takes an unasserted one as a mismatch. */
export function checkHoles(holes: Hole[], code: Hex, strict: boolean, findings: Findings): void {
  for (const hole of holes) {
    const { kind, name: variable, ranges } = hole;
    const values = valuesAt(code, ranges);
    const actual = values.map((value) => showHole(hole, value)).join(" and ");
    const what = `${kind === "library" ? "Library" : "Immutable"} ${variable}`;
    // The compiler writes one value to every place, so code with two was not made by it.
    const holds = values.length === 1 && (hole.expected ?? values[0]) === values[0];
    if (holds && hole.expected !== undefined) {
      findings.checked.push(`${what} = ${actual}${hole.because ? `, ${hole.because}` : ""}`);
    } else if (holds && !strict) {
      // A library's address decides nothing, once the code there is checked.
      const list = kind === "library" ? findings.unchecked : findings.omitted;
      list.push(`${what}, which is ${actual}: not asserted.`);
    } else {
      const unstated = holds ? "(not asserted)" : "one value";
      const expected = hole.expected === undefined ? unstated : showHole(hole, hole.expected);
      findings.mismatches.push({ kind, variable, offset: ranges[0]?.start ?? 0, expected, actual });
    }
  }
}
