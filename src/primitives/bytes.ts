import { hashDigits } from "./hasher.js";

export type Hex = `0x${string}`;

/** Twenty bytes in hex. The engine takes any case and gives lower case. */
export type Address = Hex;

export const MAX_WORD = (1n << 256n) - 1n;
export const ZERO_ADDRESS: Address = "0x0000000000000000000000000000000000000000";

/** Takes well-formed hex. A small Buffer shares its memory with others, which makes it cheap. */
export function hexToBuffer(hex: Hex): Buffer {
  return Buffer.from(hex.slice(2), "hex");
}

/** The result shares no memory, so it can go to a worker. */
export function hexToBytes(hex: Hex): Uint8Array {
  return new Uint8Array(hexToBuffer(hex));
}

export function bytesToHex(bytes: Uint8Array): Hex {
  return `0x${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("hex")}`;
}

/** A number as 32 bytes; a negative one in two's complement. */
export function wordToHex(word: bigint): Hex {
  return `0x${BigInt.asUintN(256, word).toString(16).padStart(64, "0")}`;
}

export function wordToAddress(word: bigint): Address {
  return `0x${BigInt.asUintN(160, word).toString(16).padStart(40, "0")}`;
}

export function byteLength(hex: Hex): number {
  return (hex.length - 2) / 2;
}

export function keccak(data: Hex): Hex {
  return `0x${hashDigits(data.slice(2))}`;
}

export function keccakText(text: string): Hex {
  return keccak(bytesToHex(Buffer.from(text, "utf8")));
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
