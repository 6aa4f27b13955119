import { RLP } from "@ethereumjs/rlp";
import { secp256k1 } from "@noble/curves/secp256k1.js";
import { keccak_256 } from "@noble/hashes/sha3.js";

const MAGIC = 0x05;

/** Who signed an EIP-7702 authorization, if anyone did. */
export function authorityOf({ chainId, address, nonce }, { yParity, r, s }) {
  if (yParity > 1n) return undefined;
  const digest = keccak_256(Uint8Array.of(MAGIC, ...RLP.encode([chainId, address, nonce])));
  try {
    const signature = new secp256k1.Signature(r, s, Number(yParity));
    if (signature.hasHighS()) return undefined;
    const key = signature.recoverPublicKey(digest).toBytes(false);
    return `0x${Buffer.from(keccak_256(key.subarray(1))).toString("hex", 12)}`;
  } catch {
    return undefined;
  }
}
