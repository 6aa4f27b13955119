import type { Authorization } from "../../evm/types.js";
import { type Address, bytesToHex, type Hex, hexToBuffer, keccak } from "../../primitives/bytes.js";
import { library } from "../../primitives/libraries.js";
import { encodeRlp, integerDigits } from "../../primitives/rlp.js";

export type SignatureParts = Record<"yParity" | "r" | "s", bigint>;

/** Who signed the digest, if anyone did. A high `s` is refused, as in a transaction. */
export function recoverSigner(digest: Hex, { yParity, r, s }: SignatureParts): Address | undefined {
  if (yParity > 1n) return undefined;
  const { secp256k1 } = library("@noble/curves/secp256k1.js");
  try {
    const signature = new secp256k1.Signature(r, s, Number(yParity));
    if (signature.hasHighS()) return undefined;
    const key = signature.recoverPublicKey(hexToBuffer(digest)).toBytes(false);
    return `0x${keccak(bytesToHex(key.subarray(1))).slice(-40)}`;
  } catch {
    return undefined;
  }
}

/** What the authority of an EIP-7702 authorization signs. */
export function hashAuthorization({ chainId, address, nonce }: Authorization): Hex {
  const fields = [integerDigits(chainId), address.slice(2), integerDigits(nonce)];
  return keccak(`0x05${encodeRlp(fields)}`);
}
