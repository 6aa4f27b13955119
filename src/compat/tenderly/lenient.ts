// Tenderly mixes decimal and hex, writes zero as "0x", and leaves a string missing, null or empty.

import { cut, formatJson } from "../../abi/format.js";
import { listOf } from "../../chain/rpc/lenient.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { checksumAddress } from "../../primitives/hex.js";
import { inert } from "../../primitives/sanitize.js";

export { type Fields, fieldsOf, listOf } from "../../chain/rpc/lenient.js";

/** Through the gate. */
export function textOf(value: unknown, cap = 240): string | undefined {
  return (typeof value === "string" && inert(value, cap)) || undefined;
}

export function integerOf(value: unknown): bigint | undefined {
  if (value === "0x") return 0n;
  const isInteger = typeof value === "string" && /^(\d{1,78}|0x[0-9a-f]{1,64})$/i.test(value);
  return isInteger || Number.isSafeInteger(value) ? BigInt(value as string) : undefined;
}

/** A limit that was not set is 2^63 - 1, or on a saved record 0. */
export function gasLimitOf(value: unknown): number | undefined {
  const gas = integerOf(value);
  return gas && gas < 2n ** 53n ? Number(gas) : undefined;
}

export function hexOf(value: unknown): Hex {
  return typeof value === "string" && /^0x[0-9a-f]*$/i.test(value) ? (value as Hex) : "0x";
}

/** `0x` where there is none. */
export function addressOf(value: unknown): Address {
  return hexOf(value).length === 42 ? checksumAddress(hexOf(value)) : "0x";
}

/** Decoded arguments, as `1, 0x…, "text"`. */
export function argumentsOf(values: unknown): string {
  const texts = listOf(values).map(({ value = null }) => inert(formatJson(value), 200));
  return cut(texts.join(", "), 400);
}
