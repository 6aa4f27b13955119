import { library } from "../../primitives/libraries.js";
import { readInteger, readPadded, writeBoolean } from "./encoding.js";
import { NOTHING, type Precompile } from "./precompile.js";

const UNCOMPRESSED = 4;

/** A bad signature is no failure for either of these: the call succeeds and returns nothing. */
export const ecrecover: Precompile = {
  gas: () => 3000n,
  run(input) {
    const v = readInteger(input, 32);
    if (v !== 27n && v !== 28n) return NOTHING;
    const { Signature } = library("@noble/curves/secp256k1.js").secp256k1;
    const { keccak_256 } = library("@noble/hashes/sha3.js");
    let key: Uint8Array;
    try {
      key = new Signature(readInteger(input, 64), readInteger(input, 96), Number(v - 27n))
        .recoverPublicKey(readPadded(input, 0, 32))
        .toBytes(false);
    } catch {
      return NOTHING;
    }
    return keccak_256(key.subarray(1)).fill(0, 0, 12);
  },
};

/** EIP-7951. */
export const p256Verify: Precompile = {
  gas: () => 6900n,
  run(input) {
    if (input.length !== 160) return NOTHING;
    const { p256 } = library("@noble/curves/nist.js");
    const digest = input.subarray(0, 32);
    const signature = input.subarray(32, 96);
    const key = Uint8Array.of(UNCOMPRESSED, ...input.subarray(96));
    const valid = p256.verify(signature, digest, key, { prehash: false, lowS: false });
    return valid ? writeBoolean(true) : NOTHING;
  },
};
