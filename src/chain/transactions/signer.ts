import type { LocalAccount } from "viem";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { count } from "../../primitives/wording.js";

const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

/** The account of a private key. No error repeats any part of the key. */
export async function parsePrivateKey(key: string, source: string): Promise<LocalAccount> {
  const digits = key.trim().replace(/^0x/i, "");
  const problem = getProblem(digits);
  if (problem) {
    const code = source === "PRIVATE_KEY" ? "INVALID_CONFIG" : "INVALID_ARGUMENT";
    throw new CupelError(code, `${source} ${problem}. A private key is 0x and 64 hex digits.`);
  }
  const { privateKeyToAccount } = await import("viem/accounts");
  return privateKeyToAccount(`0x${digits.toLowerCase()}` as Hex);
}

function getProblem(digits: string): string | undefined {
  if (!/^[0-9a-f]*$/i.test(digits)) return "is not hex";
  if (digits.length !== 64) return `has ${count(digits.length, "digit")}`;
  const value = BigInt(`0x${digits}`);
  return value === 0n || value >= CURVE_ORDER ? "is outside the range of secp256k1" : undefined;
}
