import { secp256k1 } from "@noble/curves/secp256k1.js";
import type { Authorization } from "../evm/types.js";
import { type Address, bytesToHex, hexToBuffer, keccak } from "../primitives/bytes.js";
import { encodeRlp, integerDigits } from "../primitives/rlp.js";

const MAGIC = "05";

/** Who signed an EIP-7702 authorization, if anyone did. */
export function recoverAuthority(
  { chainId, address, nonce }: Authorization,
  { yParity, r, s }: Record<"yParity" | "r" | "s", bigint>,
): Address | undefined {
  if (yParity > 1n) return undefined;
  const fields = [integerDigits(chainId), address.slice(2), integerDigits(nonce)];
  const digest = keccak(`0x${MAGIC}${encodeRlp(fields)}`);
  try {
    const signature = new secp256k1.Signature(r, s, Number(yParity));
    if (signature.hasHighS()) return undefined;
    const key = signature.recoverPublicKey(hexToBuffer(digest)).toBytes(false);
    return `0x${keccak(bytesToHex(key.subarray(1))).slice(-40)}`;
  } catch {
    return undefined;
  }
}
