import { keccak_256 } from "@noble/hashes/sha3.js";
import type { Address, Hex } from "./bytes.js";
import { bytesToHex, hexToBuffer, wordToHex } from "./bytes.js";

export function byteLength(hex: Hex): number {
  return (hex.length - 2) / 2;
}

export function keccak(data: Hex): Hex {
  return bytesToHex(keccak_256(hexToBuffer(data)));
}

export function keccakText(text: string): Hex {
  return bytesToHex(keccak_256(Buffer.from(text, "utf8")));
}

/** The address in the mixed case of EIP-55, as results show it. */
export function checksumAddress(address: Address): Address {
  const digits = address.slice(2).toLowerCase();
  const hash = keccakText(digits).slice(2);
  const cased = [...digits].map((digit, i) =>
    hash.charAt(i) >= "8" ? digit.toUpperCase() : digit,
  );
  return `0x${cased.join("")}`;
}

/** `0x10000` for the short addresses that senders have; any other with its checksum. */
export function shortAddress(address: Address): string {
  return /^0x0{20}/.test(address) ? `0x${BigInt(address).toString(16)}` : checksumAddress(address);
}

/** A slot as results show it: a declared one short (`0x3`), a hashed one as all 32 bytes. */
export function toSlot(slot: bigint): Hex {
  return slot < 1n << 64n ? `0x${slot.toString(16)}` : wordToHex(slot);
}
