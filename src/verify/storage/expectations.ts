import { parseElements, parseFields } from "../../abi/arguments.js";
import { parseBytes, parseInteger, parseWord } from "../../abi/values.js";
import { MAX_WORD, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { StorageLayout } from "../../project/types.js";
import {
  DEEPEST_VARIABLE,
  fixedLength,
  getMask,
  getStorageShape,
  listAssignableMembers,
  locateChunk,
  locateElement,
  locateLength,
  type StorageLocation,
  toAbiType,
  typeIn,
} from "../../storage-layout/layout.js";
import { needsKey, stepInto, variableNamed } from "../../storage-layout/locate.js";
import { encodeBytes, encodeInSlot } from "../../storage-layout/packed.js";
import { parsePath } from "../../storage-layout/path.js";
import { Inconclusive } from "../inconclusive.js";
import { toTrieKey } from "../proof/get-proof.js";
import { MappingKeys } from "./mapping-keys.js";

/** `path` is a variable's path, a slot's number, or `hashed:` and a slot's hash. */
export type Assertion = { path: string; value: unknown };

/** What is asserted of one slot: the bits under `mask` are those of `word`. */
export type Expectation = {
  slot: bigint | undefined;
  word: bigint;
  mask: bigint;
  /** Empty where only the whole slot was asserted. */
  variables: StorageLocation[];
  /** The first path that led here. */
  path: string;
};

/** The slots that assertions amount to. */
export class Expectations {
  /** By hashed slot. */
  readonly slots = new Map<string, Expectation>();
  readonly keys = new MappingKeys();
  /** By the slot of its length, the highest index asserted of each dynamic array. */
  readonly indexes = new Map<bigint, StorageLocation["indexes"][number]>();
  readonly layout: StorageLayout;

  constructor(layout: StorageLayout, assertions: Assertion[]) {
    this.layout = layout;
    for (const assertion of assertions) this.add(assertion);
  }

  add({ path, value }: Assertion): void {
    const label = `The value for ${sanitize(path, 200)}`;
    const hashed = /^\s*hashed:(.*)$/.exec(path)?.[1];
    if (hashed !== undefined || /^\s*\d/.test(path)) {
      const slot = hashed === undefined ? parseInteger(path, "A slot") : undefined;
      const key =
        slot === undefined
          ? parseBytes(hashed, "A hashed slot", { size: 32 }).slice(2)
          : toTrieKey(slot);
      const word = parseWord(value, label);
      this.#merge(key, { slot, word, mask: MAX_WORD, variables: [], path: sanitize(path) });
      return;
    }
    const location = this.#locate(path);
    if (getStorageShape(location.type) === "mapping") throw needsKey(location);
    for (const check of location.indexes) {
      const highest = this.indexes.get(check.lengthSlot)?.index ?? -1n;
      if (check.index > highest) this.indexes.set(check.lengthSlot, check);
    }
    this.#write(location, value, 0);
  }

  /** Accounts for a slot that another check has covered, unless it is asserted anyway. */
  imply(slot: bigint, word: bigint): void {
    if (!this.slots.has(toTrieKey(slot))) this.add({ path: `${slot}`, value: word });
  }

  #locate(path: string): StorageLocation {
    const { name, steps } = parsePath(path, "An assertion's path");
    let location = variableNamed(this.layout, name);
    for (const step of steps) {
      const isMapping = getStorageShape(location.type) === "mapping";
      // An artifact's layout does not say what a value type wraps. All but bytesN pad on the left.
      const isOpaque = isMapping && !toAbiType(typeIn(this.layout, location.type.key));
      const key = isOpaque ? wordToHex(opaqueNumber(step, `The key of ${location.path}`)) : step;
      location = stepInto(location, key);
      if (isMapping && location.preimage) this.keys.learn(location.preimage);
    }
    return location;
  }

  #write(location: StorageLocation, input: unknown, depth: number): void {
    const label = `The value for ${location.path}`;
    if (depth > DEEPEST_VARIABLE) {
      throw new CupelError("LIMIT_EXCEEDED", `${label} nests more than ${DEEPEST_VARIABLE} deep.`);
    }
    const shape = getStorageShape(location.type);
    if (shape === "value") {
      this.#set(location, getBits(location, input, label));
    } else if (shape === "bytes") {
      const { head, chunks } = encodeBytes(location.type, input, label);
      this.#set(location, head);
      for (const [i, chunk] of chunks.entries()) this.#set(locateChunk(location, BigInt(i)), chunk);
    } else if (shape === "struct") {
      const members = listAssignableMembers(location);
      const names = members.map(({ name }) => name);
      const inputs = parseFields(names, input, label);
      for (const [i, member] of members.entries())
        this.#write(member.location, inputs[i], depth + 1);
    } else if (shape === "array") {
      const fixed = fixedLength(location.type);
      const inputs = parseElements(input, label, fixed === undefined ? undefined : Number(fixed));
      if (fixed === undefined) this.#set(locateLength(location), BigInt(inputs.length));
      for (const [i, element] of inputs.entries()) {
        this.#write(locateElement(location, BigInt(i)), element, depth + 1);
      }
    } else {
      throw needsKey(location);
    }
  }

  #set(location: StorageLocation, word: bigint): void {
    const { slot, path } = location;
    const mask = getMask(location);
    this.#merge(toTrieKey(slot), { slot, word, mask, variables: [location], path });
  }

  #merge(key: string, next: Expectation): void {
    const last = this.slots.get(key);
    if (!last) return void this.slots.set(key, next);
    const clash = (last.word ^ next.word) & last.mask & next.mask;
    if (clash !== 0n) {
      const other = last.variables.find((one) => (getMask(one) & clash) !== 0n)?.path ?? last.path;
      const cause =
        other === next.path
          ? `${other} is given two values`
          : `${other} and ${next.path} give the same bits two values`;
      throw new Inconclusive(
        "contradictory",
        `The assertions contradict each other: ${cause}. Keep one.`,
      );
    }
    const isNew = (next.mask & ~last.mask) !== 0n;
    if (isNew) last.variables.push(...next.variables);
    last.slot ??= next.slot;
    last.word |= next.word;
    last.mask |= next.mask;
  }
}

/** A value in its place in the slot. One of unknown type may be bytes, a number or a boolean. */
function getBits(location: StorageLocation, input: unknown, label: string): bigint {
  const bits = 8 * Number(location.type.numberOfBytes);
  if (toAbiType(location.type) || /^0x/.test(String(input))) {
    return encodeInSlot(location, 0n, input, label);
  }
  const number = BigInt.asIntN(256, opaqueNumber(input, label));
  const value = bits === 256 ? number : parseInteger(number, label, { bits, signed: number < 0n });
  return BigInt.asUintN(bits, value) << BigInt(8 * location.offset);
}

function opaqueNumber(input: unknown, label: string): bigint {
  if (/^(true|false)$/.test(String(input))) return String(input) === "true" ? 1n : 0n;
  return parseWord(typeof input === "bigint" ? `${input}` : input, label);
}
