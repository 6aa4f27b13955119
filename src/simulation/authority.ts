import { secp256k1 } from "@noble/curves/secp256k1.js";
import { toRlp } from "viem/utils";
import type { Authorization } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { bytesToHex, hexToBuffer } from "../primitives/bytes.js";
import { keccak } from "../primitives/hex.js";

const MAGIC = "05";

/** Who signed an EIP-7702 authorization, if anyone did. */
export function recoverAuthority(
  { chainId, address, nonce }: Authorization,
  { yParity, r, s }: Record<"yParity" | "r" | "s", bigint>,
): Address | undefined {
  if (yParity > 1n) return undefined;
  const digest = keccak(`0x${MAGIC}${toRlp([scalar(chainId), address, scalar(nonce)]).slice(2)}`);
  try {
    const signature = new secp256k1.Signature(r, s, Number(yParity));
    if (signature.hasHighS()) return undefined;
    const key = signature.recoverPublicKey(hexToBuffer(digest)).toBytes(false);
    return `0x${keccak(bytesToHex(key.subarray(1))).slice(-40)}`;
  } catch {
    return undefined;
  }
}

/** RLP writes a number in the fewest bytes, and zero in none. */
function scalar(value: bigint): Hex {
  const digits = value === 0n ? "" : value.toString(16);
  return `0x${digits.length % 2 === 0 ? "" : "0"}${digits}`;
}
