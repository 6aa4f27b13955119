// ECDSA where the library's own `sign` will not do: with a given nonce, or with forge's nonce.

import { createHmac } from "node:crypto";
import type { ECDSA } from "@noble/curves/abstract/weierstrass.js";
import { bytesToHex, type Hex, hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import { ForgeError } from "./forge-error.js";

export type Signature = [v: bigint, r: Hex, s: Hex];

/** With the lower of the two values of `s`. */
export function signWithNonce(curve: ECDSA, key: bigint, digest: Hex, nonce: bigint): Signature {
  const { BASE, Fn } = curve.Point;
  const { x, y } = BASE.multiply(nonce).toAffine();
  const r = x % Fn.ORDER;
  const s = Fn.div((BigInt(digest) + r * key) % Fn.ORDER, nonce);
  if (s === 0n) throw new ForgeError("sign_prehashed failed: signature error");
  const isHigh = s > Fn.ORDER / 2n;
  return [27n + ((y & 1n) ^ BigInt(isHigh)), wordToHex(r), wordToHex(isHigh ? Fn.ORDER - s : s)];
}

/** RFC 6979, but that forge does not reduce a digest that is above the curve's order. */
function deriveNonce(order: bigint, key: bigint, digest: Hex): bigint {
  let secret = Buffer.alloc(32);
  let value = Buffer.alloc(32, 1);
  const hash = (suffix: Hex = "0x") =>
    createHmac("sha256", secret).update(value).update(hexToBuffer(suffix)).digest();
  const mix = (suffix: Hex): void => {
    secret = hash(suffix);
    value = hash();
  };
  const seed = wordToHex(key).slice(2) + digest.slice(2);
  mix(`0x00${seed}`);
  mix(`0x01${seed}`);
  for (;;) {
    value = hash();
    const nonce = BigInt(bytesToHex(value));
    if (nonce > 0n && nonce < order) return nonce;
    mix("0x00");
  }
}

export function signAsForge(curve: ECDSA, key: bigint, digest: Hex): Signature {
  return signWithNonce(curve, key, digest, deriveNonce(curve.Point.Fn.ORDER, key, digest));
}
