/** A copy of part of the input, which reads as zeros past its end. */
export function readPadded(input: Uint8Array, offset: number, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  bytes.set(input.subarray(offset, offset + size));
  return bytes;
}

/** A big-endian integer from the input, which reads as zeros past its end. */
export function readInteger(input: Uint8Array, offset: number, size = 32): bigint {
  const digits = Buffer.from(readPadded(input, offset, size).buffer).toString("hex");
  return BigInt(`0x0${digits}`);
}

/** The integers side by side, big-endian, in `size` bytes each. */
export function writeIntegers(values: readonly bigint[], size = 32): Uint8Array {
  const digits = values.map((value) => value.toString(16).padStart(size * 2, "0"));
  return new Uint8Array(Buffer.from(digits.join(""), "hex"));
}

export function writeBoolean(value: boolean): Uint8Array {
  return writeIntegers([value ? 1n : 0n]);
}

/** The input's whole pieces of `size` bytes. */
export function splitInput(input: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: countPieces(input, size) }, (_, index) =>
    input.subarray(index * size, (index + 1) * size),
  );
}

export function countPieces(input: Uint8Array, size: number): number {
  return Math.floor(input.length / size);
}
