// EIP-4844: checks that the blob behind a versioned hash, as a polynomial, has the value y at z.

import { library } from "../../primitives/libraries.js";
import { readInteger, writeIntegers } from "./encoding.js";
import { type Pair, pairingIsOne } from "./points.js";
import { check, InvalidInput, type Precompile } from "./precompile.js";

const KZG_VERSION = 1;
const ELEMENTS_PER_BLOB = 4096n;

/** The ceremony's secret times the generator of G2: all that a verifier needs of the setup. */
const TAU_G2 =
  "b5bfd7dd8cdeb128843bc287230af38926187075cbfbefa81009a2ce615ac53d2914e5870cb452d2afaaab24f3499f72" +
  "185cbfee53492714734429b7b38608e23926c911cceceac9a36851477ba4c60b087041de621000edc98edada20c1def2";

let tau: Pair["g2"] | undefined;

export const pointEvaluation: Precompile = {
  gas: () => 50_000n,
  run(input) {
    check(input.length === 192);
    const versionedHash = library("@noble/hashes/sha2.js").sha256(input.subarray(96, 144));
    versionedHash[0] = KZG_VERSION;
    check(Buffer.compare(versionedHash, input.subarray(0, 32)) === 0);

    const curve = library("@noble/curves/bls12-381.js").bls12_381;
    const order = curve.fields.Fr.ORDER;
    const z = readInteger(input, 32);
    const y = readInteger(input, 64);
    check(z < order && y < order);
    const commitment = decompress(input.subarray(96, 144));
    const proof = decompress(input.subarray(144));

    // e(commitment − y, 1) = e(proof, τ − z), with z moved to G1, where products are cheaper.
    const moved = proof.mulAddUnsafe(z, curve.G1.Point.BASE.negate(), y).add(commitment);
    tau ??= curve.G2.Point.fromHex(TAU_G2);
    const pairs = [
      { g1: moved, g2: curve.G2.Point.BASE },
      { g1: proof.negate(), g2: tau },
    ];
    check(pairingIsOne(curve, pairs));
    return writeIntegers([ELEMENTS_PER_BLOB, order]);
  },
};

function decompress(bytes: Uint8Array): Pair["g1"] {
  const { Point } = library("@noble/curves/bls12-381.js").bls12_381.G1;
  try {
    return Point.fromBytes(bytes);
  } catch {
    throw new InvalidInput();
  }
}
