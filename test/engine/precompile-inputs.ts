// Inputs for each precompile by its address, valid and invalid. The first of each is valid.
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bn254 } from "@noble/curves/bn254.js";
import { p256 } from "@noble/curves/nist.js";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { sha256 } from "@noble/hashes/sha2.js";
import fc from "fast-check";
import { fromWords, toBytes, toWords } from "./assembler.js";

export const join = (...parts: Uint8Array[]) => new Uint8Array(Buffer.concat(parts));
export const filled = (length: number, byte = 0) => new Uint8Array(length).fill(byte);

const digest = sha256(Uint8Array.of(1));
const secret = sha256(Uint8Array.of(2));

function ecrecoverInputs() {
  const [r = 0n, s = 0n] = toWords(secp256k1.sign(digest, secret, { prehash: false }));
  const order = secp256k1.Point.Fn.ORDER;
  const signatures = [
    [27n, r, s],
    [28n, r, order - s],
    [(1n << 8n) + 27n, r, s],
    [0n, r, s],
    [27n, 0n, s],
    [27n, r, order],
    [27n, 5n, s],
  ];
  const atInfinity = fromWords(1n, 27n, secp256k1.Point.BASE.x, 1n);
  return [...signatures.map((words) => join(digest, fromWords(...words))), atInfinity];
}

function p256Inputs() {
  const [r = 0n, s = 0n] = toWords(p256.sign(digest, secret, { prehash: false }));
  const key = p256.getPublicKey(secret, false).subarray(1);
  const order = p256.Point.Fn.ORDER;
  const signed = [s, order - s, 0n, order].map((each) => join(digest, fromWords(r, each), key));
  return [...signed, join(digest, fromWords(r, s, 0n, 0n))];
}

function modexpInputs() {
  const operand = fc.oneof(
    fc.uint8Array({ maxLength: 2 }),
    fc.uint8Array({ maxLength: 70, size: "max" }),
  );
  const whole = fc.sample(fc.tuple(operand, operand, operand), { seed: 1, numRuns: 12 });
  whole.push([filled(1), filled(0), filled(1, 1)], [filled(1, 3), filled(40), filled(33, 7)]);
  whole.push(
    [filled(1024, 5), filled(1, 3), filled(1024, 7)],
    [filled(1025, 5), filled(1, 3), filled(2, 7)],
  );
  const huge = 2n ** 255n;
  return [
    ...whole.map((parts) =>
      join(fromWords(...parts.map(({ length }) => BigInt(length))), ...parts),
    ),
    ...[
      fromWords(huge, 1n, 1n),
      fromWords(1n, huge, 1n),
      fromWords(1n, 1n, huge),
      fromWords(0n, huge, 0n),
    ],
  ];
}

function blake2fInputs() {
  const block = join(...Array.from({ length: 7 }, (_, index) => sha256(Uint8Array.of(index))));
  const input = (rounds: number, final: number) =>
    join(fromWords(BigInt(rounds)).subarray(28), block.subarray(0, 208), Uint8Array.of(final));
  return [
    input(0, 0),
    input(1, 1),
    input(12, 1),
    input(1001, 0),
    input(12, 2),
    input(2 ** 32 - 1, 0),
  ];
}

function bn254Inputs() {
  const { G1, G2, fields } = bn254;
  const g1 = (times: bigint) =>
    fromWords(...Object.values(G1.Point.BASE.multiply(times).toAffine()));
  const write = ({ x, y }: typeof G2.Point.BASE) => fromWords(x.c1, x.c0, y.c1, y.c0);
  const g2 = (times: bigint) => write(G2.Point.BASE.multiply(times));
  const { ONE } = fields.Fp2;
  const stray = write(
    G2.Point.fromAffine({ x: ONE, y: fields.Fp2.sqrt(fields.Fp2.add(ONE, G2.Point.CURVE().b)) }),
  );
  const order = fields.Fr.ORDER;
  return {
    add: [
      join(g1(2n), g1(3n)),
      join(g1(2n), g1(2n)),
      join(g1(1n), g1(order - 1n)),
      g1(4n),
      fromWords(fields.Fp.ORDER + 1n, 2n),
    ],
    multiply: [0n, 9n, order, 2n ** 256n - 1n].map((scalar) => join(g1(2n), fromWords(scalar))),
    pairing: [
      join(g1(2n), g2(3n), g1(order - 6n), g2(1n)),
      join(g1(1n), g2(1n)),
      join(filled(64), g2(1n)),
      join(filled(64), stray),
      filled(192),
    ],
  };
}

function blsInputs() {
  const { G1, G2, fields } = bls12_381;
  const { Fp2 } = fields;
  const elements = (...values: bigint[]) =>
    fromWords(...values.flatMap((value) => [value >> 256n, BigInt.asUintN(256, value)]));
  const g1 = (times: bigint) =>
    elements(...Object.values(G1.Point.BASE.multiply(times).toAffine()));
  const write = ({ x, y }: typeof G2.Point.BASE) => elements(x.c0, x.c1, y.c0, y.c1);
  const g2 = (times: bigint) => write(G2.Point.BASE.multiply(times));
  const x = { c0: 2n, c1: 0n };
  const stray1 = elements(0n, 2n);
  const stray2 = write(
    G2.Point.fromAffine({ x, y: Fp2.sqrt(Fp2.add(Fp2.pow(x, 3n), G2.Point.CURVE().b)) }),
  );
  const order = fields.Fr.ORDER;
  const sums = (point: typeof g1, stray: Uint8Array) => [
    join(point(2n), point(3n)),
    join(point(1n), point(order - 1n)),
    join(stray, stray),
    join(filled(stray.length), point(1n)),
  ];
  const products = (point: typeof g1, stray: Uint8Array) => [
    join(
      point(2n),
      fromWords(2n ** 256n - 1n),
      point(3n),
      fromWords(order),
      filled(stray.length),
      fromWords(5n),
    ),
    join(stray, fromWords(0n)),
  ];
  return {
    11: sums(g1, stray1),
    12: products(g1, stray1),
    13: sums(g2, stray2),
    14: products(g2, stray2),
    15: [
      join(g1(2n), g2(3n), g1(order - 6n), g2(1n)),
      join(g1(1n), g2(1n)),
      join(stray1, filled(256)),
      join(filled(128), stray2),
      filled(384),
    ],
    16: [elements(0n), elements(12345n), elements(fields.Fp.ORDER)],
    17: [elements(0n, 0n), elements(1n, 2n), elements(1n, fields.Fp.ORDER)],
  };
}

function pointEvaluationInputs() {
  const { Point } = bls12_381.G1;
  const input = (z: bigint, y: bigint, commitment: Uint8Array, proof: Uint8Array) =>
    join(sha256(commitment).fill(1, 0, 1), fromWords(z, y), commitment, proof);
  // A constant polynomial commits to that multiple of the generator, and its proofs are zero.
  const seven = Point.BASE.multiply(7n).toBytes();
  const zero = Point.ZERO.toBytes();
  const order = Point.Fn.ORDER;
  // The ceremony's first power in G1 commits to the polynomial x, whose proofs are the generator.
  const tau = toBytes(
    "0xad3eb50121139aa34db1d545093ac9374ab7bca2c0f3bf28e27c8dcd8fc7cb42d25926fc0c97b336e9f0fb35e5a04c81",
  );
  return [
    input(3n, 3n, tau, Point.BASE.toBytes()),
    input(3n, 4n, tau, Point.BASE.toBytes()),
    input(3n, 7n, seven, zero),
    input(0n, 0n, zero, zero),
    input(order, 7n, seven, zero),
    input(3n, order + 7n, seven, zero),
    input(3n, 7n, seven, filled(48)),
  ];
}

const texts = [filled(1, 1), filled(32, 2), filled(200, 3)];
const { add, multiply, pairing } = bn254Inputs();
export const INPUTS: Record<number, Uint8Array[]> = {
  1: ecrecoverInputs(),
  2: texts,
  3: texts,
  4: texts,
  5: modexpInputs(),
  6: add,
  7: multiply,
  8: pairing,
  9: blake2fInputs(),
  10: pointEvaluationInputs(),
  ...blsInputs(),
  256: p256Inputs(),
};
