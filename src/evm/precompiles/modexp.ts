import { readInteger, writeIntegers } from "./encoding.js";
import { check, NOTHING, type Precompile } from "./precompile.js";

const HEADER = 96;

/** EIP-7823's limit on each operand. */
const LONGEST_OSAKA_OPERAND = 1024n;

/** Bounds memory before Osaka. A modulus this long costs over five billion gas, so no block has one. */
const LONGEST_MODULUS = 1n << 20n;

type Lengths = { base: bigint; exponent: bigint; modulus: bigint };

/** Priced by EIP-2565. */
export const berlinModexp: Precompile = {
  gas(input) {
    const lengths = getLengths(input);
    const complexity = getWords(lengths) ** 2n;
    return max(200n, (complexity * getIterations(input, lengths, 8n)) / 3n);
  },
  run: modexp,
};

/** Priced by EIP-7883 and bounded by EIP-7823. */
export const osakaModexp: Precompile = {
  gas(input) {
    const lengths = getLengths(input);
    const words = getWords(lengths);
    const complexity = words > 4n ? 2n * words ** 2n : 16n;
    return max(500n, complexity * getIterations(input, lengths, 16n));
  },
  run(input) {
    check(Object.values(getLengths(input)).every((length) => length <= LONGEST_OSAKA_OPERAND));
    return modexp(input);
  },
};

function getLengths(input: Uint8Array): Lengths {
  return {
    base: readInteger(input, 0),
    exponent: readInteger(input, 32),
    modulus: readInteger(input, 64),
  };
}

function getWords({ base, modulus }: Lengths): bigint {
  return (max(base, modulus) + 7n) / 8n;
}

function getIterations(input: Uint8Array, { base, exponent }: Lengths, perByte: bigint): bigint {
  const headLength = exponent < 32n ? exponent : 32n;
  const head = readInteger(input, HEADER + Number(base), Number(headLength));
  const topBit = BigInt(head.toString(2).length - 1);
  return max(1n, perByte * (exponent - headLength) + topBit);
}

function modexp(input: Uint8Array): Uint8Array {
  const lengths = getLengths(input);
  if (lengths.modulus === 0n) return NOTHING;
  check(lengths.modulus <= LONGEST_MODULUS);

  const size = Number(lengths.modulus);
  const exponentStart = HEADER + Number(lengths.base);
  const modulusStart = exponentStart + Number(lengths.exponent);
  const modulus = readInteger(input, modulusStart, size);
  if (modulus === 0n) return new Uint8Array(size);

  // Part of the modulus was in the input, so all that comes before it is too.
  const base = readInteger(input, HEADER, Number(lengths.base));
  const exponent = input.subarray(exponentStart, modulusStart);
  return writeIntegers([power(base % modulus, exponent, modulus)], size);
}

/** Takes the exponent as bytes: shifting a long BigInt bit by bit would take quadratic time. */
function power(base: bigint, exponent: Uint8Array, modulus: bigint): bigint {
  let result = 1n % modulus;
  for (const byte of exponent) {
    for (let bit = 0x80; bit > 0; bit >>= 1) {
      result = (result * result) % modulus;
      if (byte & bit) result = (result * base) % modulus;
    }
  }
  return result;
}

function max(left: bigint, right: bigint): bigint {
  return left > right ? left : right;
}
