import { keccakText } from "../primitives/bytes.js";
import type { Operation } from "./operations.js";

const FALSE = `0x${"0".repeat(64)}`;

/** Those of ERC-20 and its extensions, then of ERC-677 and ERC-1363, then of ERC-6909. */
const REPORTING = [
  "transfer(address,uint256)",
  "transferFrom(address,address,uint256)",
  "approve(address,uint256)",
  "increaseAllowance(address,uint256)",
  "decreaseAllowance(address,uint256)",
  "transferAndCall(address,uint256)",
  "transferAndCall(address,uint256,bytes)",
  "transferFromAndCall(address,address,uint256)",
  "transferFromAndCall(address,address,uint256,bytes)",
  "approveAndCall(address,uint256)",
  "approveAndCall(address,uint256,bytes)",
  "transfer(address,uint256,uint256)",
  "transferFrom(address,address,uint256,uint256)",
  "approve(address,uint256,uint256)",
].map((signature) => keccakText(signature).slice(0, 10));

/**
 * Whether a token says that it failed by returning false. The bytes decide, since the ABI may be
 * a part of the token's, a guess, or a signature that was typed without its result.
 */
export function isTokenFailure({ selector, item }: Operation, result: string | undefined): boolean {
  const mayBeFlag = item.outputs.every(({ type }) => type === "bool");
  return result === FALSE && mayBeFlag && REPORTING.includes(selector);
}
