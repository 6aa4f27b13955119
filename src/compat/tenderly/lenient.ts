// Tenderly mixes decimal and hex, writes zero as "0x", and leaves a string missing, null or empty.

import { cut, formatJson } from "../../abi/format.js";
import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { asList } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";

/** Sanitized. */
export function parseText(value: unknown, cap = 240): string | undefined {
  return (typeof value === "string" && sanitize(value, cap)) || undefined;
}

export function parseLenientInteger(value: unknown): bigint | undefined {
  if (value === "0x") return 0n;
  const isInteger = typeof value === "string" && /^(\d{1,78}|0x[0-9a-f]{1,64})$/i.test(value);
  return isInteger || Number.isSafeInteger(value) ? BigInt(value as string) : undefined;
}

/** A limit that was not set is 2^63 - 1, or on a saved record 0. */
export function parseGasLimit(value: unknown): number | undefined {
  const gas = parseLenientInteger(value);
  return gas && gas < 2n ** 53n ? Number(gas) : undefined;
}

export function parseLenientHex(value: unknown): Hex {
  return typeof value === "string" && /^0x[0-9a-f]*$/i.test(value) ? (value as Hex) : "0x";
}

/** `0x` where there is none. */
export function parseLenientAddress(value: unknown): Address {
  return parseLenientHex(value).length === 42 ? checksumAddress(parseLenientHex(value)) : "0x";
}

/** Decoded arguments, as `1, 0x…, "text"`. */
export function formatTenderlyArguments(values: unknown): string {
  const texts = asList(values).map(({ value = null }) => sanitize(formatJson(value), 200));
  return cut(texts.join(", "), 400);
}
