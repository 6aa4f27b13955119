import type { AbiType, AbiValue } from "../abi/abi-type.js";
import { parseValue } from "../abi/arguments.js";
import { decodeUtf8 } from "../abi/decode.js";
import { toContentBytes } from "../abi/encode.js";
import { formatTyped, type Json, typedJson } from "../abi/format.js";
import { refuse } from "../abi/invalid-input.js";
import { bytesToHex, type Hex, hexToBuffer, wordToHex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import type { StorageType } from "../project/types.js";
import { getMask, getStorageShape, type StorageLocation, toAbiType } from "./layout.js";

export type Shown = { value: Json; text: string };

/** A variable's value from the one slot that holds it. Of a long string, that is only its length. */
export function decodeInSlot(location: StorageLocation, word: bigint): Shown {
  const { type, offset } = location;
  if (getStorageShape(type) === "bytes") {
    const head = bytesHead(word);
    if (head?.content) return formatStoredBytes(type, head.content);
    const text = head ? `(${count(head.length, "byte")})` : `(badly encoded: ${wordToHex(word)})`;
    return { value: text, text };
  }
  const bits = BigInt.asUintN(8 * Number(type.numberOfBytes), word >> BigInt(8 * offset));
  const abiType = storedType(type);
  const shown = show(abiType, fromBits(abiType, bits));
  if (!type.variants) return shown;
  const variant = type.variants[Number(bits)];
  return { ...shown, text: `${bits} (${variant ? sanitize(variant, 120) : "not a member"})` };
}

/** The slot with a value type's bytes replaced, and its neighbours' kept. */
export function encodeInSlot(
  location: StorageLocation,
  word: bigint,
  input: unknown,
  label: string,
): bigint {
  const { type, offset } = location;
  const width = 8 * Number(type.numberOfBytes);
  const value = parseStored(type, storedType(type), input, label);
  const bits = BigInt.asUintN(width, BigInt(value as bigint | boolean | Hex));
  return (word & ~getMask(location)) | (bits << BigInt(8 * offset));
}

/** As `parseValue`, but an enum's member may be given by name. */
export function parseStored(
  { variants }: StorageType,
  abiType: AbiType,
  input: unknown,
  label: string,
): AbiValue {
  if (!variants) return parseValue(abiType, input, label);
  const isName = typeof input === "string" && !/^\s*\d/.test(input);
  const index = isName ? variants.indexOf(input.trim()) : parseValue(abiType, input, label);
  if (variants[Number(index)] !== undefined) return BigInt(index as bigint | number);
  const members = sanitize(variants.map((name, i) => `${name} (${i})`).join(", "), 600);
  throw refuse(label, input, `is not in the enum. Its members are ${members}.`);
}

/**
 * The first slot of a string or bytes: up to 31 bytes with twice their length, or twice the length
 * plus one. Nothing if it is neither, on which Solidity panics.
 */
export function bytesHead(word: bigint): { length: bigint; content?: Buffer } | undefined {
  const isLong = (word & 1n) === 1n;
  const length = (isLong ? word : word & 0xffn) >> 1n;
  if (isLong !== length >= 32n) return undefined;
  if (isLong) return { length };
  return { length, content: hexToBuffer(wordToHex(word)).subarray(0, Number(length)) };
}

/** A string or bytes as it is stored: its first slot and, if it is long, the slots of its content. */
export function encodeBytes(
  { label: kind }: StorageType,
  input: unknown,
  label: string,
): { head: bigint; chunks: bigint[] } {
  const type = { kind: kind === "string" ? "string" : "bytes" } as const;
  const value = input instanceof Uint8Array ? input : parseValue(type, input, label);
  const digits = toContentBytes(type, value).slice(2);
  const chunks = (digits.match(/.{1,64}/g) ?? []).map((part) =>
    BigInt(`0x${part.padEnd(64, "0")}`),
  );
  const twiceLength = BigInt(digits.length);
  if (digits.length >= 64) return { head: twiceLength + 1n, chunks };
  return { head: (chunks[0] ?? 0n) | twiceLength, chunks: [] };
}

export function formatStoredBytes(type: StorageType, content: Buffer): Shown {
  if (type.label === "string") return show({ kind: "string" }, decodeUtf8(content));
  return show({ kind: "bytes" }, bytesToHex(content));
}

function show(type: AbiType, value: AbiValue): Shown {
  return { value: typedJson(type, value), text: formatTyped(type, value) };
}

/** What has no ABI type (a function pointer, a value type of unknown kind) is its raw bytes. */
function storedType(type: StorageType): AbiType {
  return toAbiType(type) ?? { kind: "fixedBytes", size: Number(type.numberOfBytes) };
}

function fromBits(type: AbiType, bits: bigint): AbiValue {
  if (type.kind === "integer") return type.signed ? BigInt.asIntN(type.bits, bits) : bits;
  if (type.kind === "bool") return bits !== 0n;
  const size = type.kind === "fixedBytes" ? type.size : 20;
  return `0x${bits.toString(16).padStart(2 * size, "0")}`;
}
