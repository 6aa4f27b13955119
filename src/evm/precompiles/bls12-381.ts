// EIP-2537.
import type { Fp2 } from "@noble/curves/abstract/tower.js";
import type { WeierstrassPoint, WeierstrassPointCons } from "@noble/curves/abstract/weierstrass.js";
import { library } from "../../primitives/libraries.js";
import { G1_DISCOUNTS, G2_DISCOUNTS } from "./bls12-381-discounts.js";
import { countPieces, readInteger, splitInput, writeBoolean, writeIntegers } from "./encoding.js";
import { inSubgroup, pairingIsOne, pointOnCurve } from "./points.js";
import { check, type Precompile } from "./precompile.js";

const ELEMENT_SIZE = 64;
const SCALAR_SIZE = 32;

/** How the points of one group, whose coordinates are of type `F`, are written and made. */
type Group<F> = {
  coordinateSize: number;
  points(): WeierstrassPointCons<F>;
  readCoordinate(input: Uint8Array, offset: number): F;
  getElements(coordinate: F): bigint[];
  mapToCurve(coordinate: F): WeierstrassPoint<F>;
};

const G1: Group<bigint> = {
  coordinateSize: ELEMENT_SIZE,
  points: () => curve().G1.Point,
  readCoordinate: readElement,
  getElements: (element) => [element],
  mapToCurve: (element) => mapWith(curve().G1, element),
};

const G2: Group<Fp2> = {
  coordinateSize: 2 * ELEMENT_SIZE,
  points: () => curve().G2.Point,
  readCoordinate: (input, offset) => ({
    c0: readElement(input, offset),
    c1: readElement(input, offset + ELEMENT_SIZE),
  }),
  getElements: ({ c0, c1 }) => [c0, c1],
  mapToCurve: ({ c0, c1 }) => mapWith(curve().G2, [c0, c1]),
};

const PAIR_SIZE = pointSize(G1) + pointSize(G2);

export const blsG1Add: Precompile = addition(G1, 375n);
export const blsG2Add: Precompile = addition(G2, 600n);
export const blsG1Msm: Precompile = sumOfProducts(G1, 12_000, G1_DISCOUNTS);
export const blsG2Msm: Precompile = sumOfProducts(G2, 22_500, G2_DISCOUNTS);
export const blsMapToG1: Precompile = mapping(G1, 5500n);
export const blsMapToG2: Precompile = mapping(G2, 23_800n);

export const blsPairing: Precompile = {
  gas: (input) => 37_700n + 32_600n * BigInt(countPieces(input, PAIR_SIZE)),
  run(input) {
    check(input.length > 0 && input.length % PAIR_SIZE === 0);
    const pairs = splitInput(input, PAIR_SIZE).map((piece) => ({
      g1: inSubgroup(readPoint(G1, piece, 0)),
      g2: inSubgroup(readPoint(G2, piece, pointSize(G1))),
    }));
    return writeBoolean(pairingIsOne(curve(), pairs));
  },
};

/** Addition alone takes points outside the subgroup. */
function addition<F>(group: Group<F>, price: bigint): Precompile {
  const size = pointSize(group);
  return {
    gas: () => price,
    run(input) {
      check(input.length === 2 * size);
      return writePoint(group, readPoint(group, input, 0).add(readPoint(group, input, size)));
    },
  };
}

function sumOfProducts<F>(
  group: Group<F>,
  price: number,
  discounts: readonly number[],
): Precompile {
  const termSize = pointSize(group) + SCALAR_SIZE;
  return {
    gas(input) {
      const count = countPieces(input, termSize);
      const discount = discounts[Math.min(count, discounts.length) - 1] ?? 0;
      return (BigInt(count) * BigInt(price * discount)) / 1000n;
    },
    run(input) {
      check(input.length > 0 && input.length % termSize === 0);
      const Point = group.points();
      const terms = splitInput(input, termSize);
      const points = terms.map((term) => inSubgroup(readPoint(group, term, 0)));
      const scalars = terms.map((term) => readInteger(term, pointSize(group)) % Point.Fn.ORDER);
      const { mulAddUnsafe } = library("@noble/curves/abstract/curve.js");
      return writePoint(group, mulAddUnsafe(Point, points, scalars));
    },
  };
}

function mapping<F>(group: Group<F>, price: bigint): Precompile {
  return {
    gas: () => price,
    run(input) {
      check(input.length === group.coordinateSize);
      return writePoint(group, group.mapToCurve(group.readCoordinate(input, 0)));
    },
  };
}

function curve(): typeof import("@noble/curves/bls12-381.js").bls12_381 {
  return library("@noble/curves/bls12-381.js").bls12_381;
}

/** The library's types misstate `mapToCurve`: G1's takes a bare element, and both give a point. */
function mapWith<F>(
  hasher: { mapToCurve(input: never): unknown },
  input: bigint | bigint[],
): WeierstrassPoint<F> {
  return hasher.mapToCurve(input as never) as WeierstrassPoint<F>;
}

function pointSize(group: { coordinateSize: number }): number {
  return 2 * group.coordinateSize;
}

/** The range check also refuses anything but zeros in the sixteen bytes of padding. */
function readElement(input: Uint8Array, offset: number): bigint {
  const element = readInteger(input, offset, ELEMENT_SIZE);
  check(element < curve().fields.Fp.ORDER);
  return element;
}

function readPoint<F>(group: Group<F>, input: Uint8Array, offset: number): WeierstrassPoint<F> {
  const x = group.readCoordinate(input, offset);
  const y = group.readCoordinate(input, offset + group.coordinateSize);
  return pointOnCurve(group.points(), x, y);
}

function writePoint<F>(group: Group<F>, point: WeierstrassPoint<F>): Uint8Array {
  const { x, y } = point.toAffine();
  return writeIntegers([...group.getElements(x), ...group.getElements(y)], ELEMENT_SIZE);
}
