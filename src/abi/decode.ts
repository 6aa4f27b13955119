import { isUtf8 } from "node:buffer";
import type { AbiParameter } from "viem";
import {
  byteLength,
  bytesToHex,
  type Hex,
  hexToBuffer,
  wordToAddress,
} from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { type AbiType, type AbiValue, parseAbiType, staticSize } from "./abi-type.js";

export type Decoded = {
  values: AbiValue[];
  /** How many bytes of the data no value accounts for. */
  unread: number;
};

/** Larger data is shown raw. */
const MAX_BYTES = 1 << 20;

/**
 * Decodes ABI data, or gives nothing if it is not data of these types: a value with dirty padding,
 * a length or an offset past the end, or offsets that make the values larger than the data.
 */
export function decodeValues(
  params: readonly AbiParameter[],
  data: Hex,
  maxBytes = MAX_BYTES,
): Decoded | undefined {
  return byteLength(data) > maxBytes ? undefined : decode(() => params.map(parseAbiType), data);
}

/** As `decodeValues`, for one value of a type that is parsed already, and with no limit of size. */
export function decodeValue(type: AbiType, data: Hex): AbiValue | undefined {
  return decode(() => [type], data)?.values[0];
}

function decode(getTypes: () => AbiType[], data: Hex): Decoded | undefined {
  try {
    const reader = new Reader(hexToBuffer(data));
    const values = reader.sequence(getTypes(), 0);
    return { values, unread: reader.unread };
  } catch (error) {
    if (error === MALFORMED || error instanceof CupelError) return undefined;
    throw error;
  }
}

/** The value of a one-word type, unless the word has bits that the type has not. */
export function decodeWord(type: AbiType, word: bigint): AbiValue | undefined {
  switch (type.kind) {
    case "integer": {
      const value = type.signed ? BigInt.asIntN(type.bits, word) : BigInt.asUintN(type.bits, word);
      return BigInt.asUintN(256, value) === word ? value : undefined;
    }
    case "address":
      return word >> 160n === 0n ? wordToAddress(word) : undefined;
    case "bool":
      return word <= 1n ? word === 1n : undefined;
    case "fixedBytes": {
      const padding = 256 - 8 * type.size;
      if (BigInt.asUintN(padding, word) !== 0n) return undefined;
      return `0x${(word >> BigInt(padding)).toString(16).padStart(2 * type.size, "0")}`;
    }
    default:
      return undefined;
  }
}

/** A string's bytes as text, or left as they are if they are not UTF-8. */
export function decodeUtf8(bytes: Buffer): AbiValue {
  return isUtf8(bytes) ? bytes.toString("utf8") : Uint8Array.from(bytes);
}

const MALFORMED = new Error("The data does not fit the types.");

/** Every read is charged against the data's size, which bounds time and memory whatever it says. */
class Reader {
  readonly #data: Buffer;
  unread: number;

  constructor(data: Buffer) {
    this.#data = data;
    this.unread = data.length;
  }

  sequence(types: AbiType[], start: number): AbiValue[] {
    let head = start;
    return types.map((type) => {
      const size = staticSize(type);
      const position = size === undefined ? start + this.#size(head) : head;
      head += size ?? 32;
      return this.#value(type, position);
    });
  }

  #value(type: AbiType, position: number): AbiValue {
    if (type.kind === "tuple") {
      const types = type.fields.map((field) => field.type);
      return this.sequence(types, position);
    }
    if (type.kind === "array") {
      const length = type.length ?? this.#size(position);
      if (length * 32 > this.unread) throw MALFORMED;
      const start = type.length === undefined ? position + 32 : position;
      return this.sequence(Array(length).fill(type.element), start);
    }
    if (type.kind === "bytes" || type.kind === "string") {
      const bytes = this.#take(position + 32, this.#size(position));
      // Hand-written reverts leave this padding out, or dirty. The length leaves no doubt either way.
      this.unread = Math.max(0, this.unread - (-bytes.length & 31));
      return type.kind === "bytes" ? bytesToHex(bytes) : decodeUtf8(bytes);
    }
    const value = decodeWord(type, this.#word(position));
    if (value === undefined) throw MALFORMED;
    return value;
  }

  #size(position: number): number {
    const size = this.#word(position);
    if (size > this.#data.length) throw MALFORMED;
    return Number(size);
  }

  #word(position: number): bigint {
    return BigInt(bytesToHex(this.#take(position, 32)));
  }

  #take(position: number, length: number): Buffer {
    if (length > this.unread || position + length > this.#data.length) throw MALFORMED;
    this.unread -= length;
    return this.#data.subarray(position, position + length);
  }
}
