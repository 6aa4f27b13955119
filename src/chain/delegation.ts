// EIP-7702: an account whose code only names another, whose code it runs.
import type { Address, Hex } from "../primitives/bytes.js";

export function delegateIn(code: Hex): Address | undefined {
  const digits = /^0xef0100([0-9a-f]{40})$/.exec(code)?.[1];
  return digits === undefined ? undefined : `0x${digits}`;
}

export function isMalformedDelegation(code: Hex): boolean {
  return code.startsWith("0xef01") && delegateIn(code) === undefined;
}
