export type Hex = `0x${string}`;

/** Twenty bytes in hex. The engine takes any case and gives lower case. */
export type Address = Hex;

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
