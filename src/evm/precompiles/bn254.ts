// EIP-196 and EIP-197, at the prices of EIP-1108.

import { library } from "../../primitives/libraries.js";
import { countPieces, readInteger, splitInput, writeBoolean, writeIntegers } from "./encoding.js";
import { inSubgroup, type Pair, pairingIsOne, pointOnCurve } from "./points.js";
import { check, type Precompile } from "./precompile.js";

const PAIR_SIZE = 192;

export const bn254Add: Precompile = {
  gas: () => 150n,
  run: (input) => writeG1(readG1(input, 0).add(readG1(input, 64))),
};

export const bn254Multiply: Precompile = {
  gas: () => 6000n,
  run(input) {
    const scalar = readInteger(input, 64) % curve().fields.Fr.ORDER;
    return writeG1(readG1(input, 0).multiplyUnsafe(scalar));
  },
};

export const bn254Pairing: Precompile = {
  gas: (input) => 45_000n + 34_000n * BigInt(countPieces(input, PAIR_SIZE)),
  run(input) {
    check(input.length % PAIR_SIZE === 0);
    const pairs = splitInput(input, PAIR_SIZE).map((piece) => ({
      g1: readG1(piece, 0),
      g2: readG2(piece, 64),
    }));
    return writeBoolean(pairingIsOne(curve(), pairs));
  },
};

function curve(): typeof import("@noble/curves/bn254.js").bn254 {
  return library("@noble/curves/bn254.js").bn254;
}

function readElement(input: Uint8Array, offset: number): bigint {
  const element = readInteger(input, offset);
  check(element < curve().fields.Fp.ORDER);
  return element;
}

function readG1(input: Uint8Array, offset: number): Pair["g1"] {
  return pointOnCurve(
    curve().G1.Point,
    readElement(input, offset),
    readElement(input, offset + 32),
  );
}

/** The imaginary part of each coordinate comes first. */
function readG2(input: Uint8Array, offset: number): Pair["g2"] {
  const x = { c1: readElement(input, offset), c0: readElement(input, offset + 32) };
  const y = { c1: readElement(input, offset + 64), c0: readElement(input, offset + 96) };
  return inSubgroup(pointOnCurve(curve().G2.Point, x, y));
}

function writeG1(point: Pair["g1"]): Uint8Array {
  const { x, y } = point.toAffine();
  return writeIntegers([x, y]);
}
