// What bn254 and BLS12-381 have in common: two groups of points and a pairing between them.
import type { BlsCurvePair } from "@noble/curves/abstract/bls.js";
import type { Fp2 } from "@noble/curves/abstract/tower.js";
import type { WeierstrassPoint, WeierstrassPointCons } from "@noble/curves/abstract/weierstrass.js";
import { check, InvalidInput } from "./precompile.js";

export type Pair = { g1: WeierstrassPoint<bigint>; g2: WeierstrassPoint<Fp2> };

/** A point of the curve y² = x³ + b, perhaps outside the subgroup. (0, 0) stands for infinity. */
export function pointOnCurve<F>(Point: WeierstrassPointCons<F>, x: F, y: F): WeierstrassPoint<F> {
  const { Fp } = Point;
  if (Fp.is0(x) && Fp.is0(y)) return Point.ZERO;
  check(Fp.eql(Fp.sqr(y), Fp.add(Fp.mul(Fp.sqr(x), x), Point.CURVE().b)));
  return Point.fromAffine({ x, y });
}

export function inSubgroup<F>(point: WeierstrassPoint<F>): WeierstrassPoint<F> {
  try {
    // Unlike `isTorsionFree`, this remembers its verdict, which the pairing asks for again.
    point.assertValidity();
  } catch {
    throw new InvalidInput();
  }
  return point;
}

export function pairingIsOne(
  curve: Pick<BlsCurvePair, "fields" | "pairingBatch">,
  pairs: Pair[],
): boolean {
  // A pair with a point at infinity contributes one, and the library refuses it.
  const finite = pairs.filter(({ g1, g2 }) => !g1.is0() && !g2.is0());
  const { Fp12 } = curve.fields;
  return finite.length === 0 || Fp12.eql(curve.pairingBatch(finite), Fp12.ONE);
}
