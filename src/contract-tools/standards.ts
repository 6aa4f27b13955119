import type { Abi } from "viem";
import { toSignature } from "../abi/functions.js";

const STANDARDS = ["ERC-20", "ERC-721", "ERC-1155", "ERC-4626"] as const;
export type Standard = (typeof STANDARDS)[number];

/** What an amount counts: the contract's own token, or the asset that a vault holds. */
export type Unit = "token" | "asset";

/** Which arguments are amounts, by position, and whether the result is one. */
export type Units = { inputs?: Record<number, Unit>; result?: Unit };

const ERC20: Record<string, Units> = {
  "totalSupply()": { result: "token" },
  "balanceOf(address)": { result: "token" },
  "allowance(address,address)": { result: "token" },
  "transfer(address,uint256)": { inputs: { 1: "token" } },
  "approve(address,uint256)": { inputs: { 1: "token" } },
  "transferFrom(address,address,uint256)": { inputs: { 2: "token" } },
};

const FROM_ASSETS: Units = { inputs: { 0: "asset" }, result: "token" };
const FROM_SHARES: Units = { inputs: { 0: "token" }, result: "asset" };

const ERC4626: Record<string, Units> = {
  "asset()": {},
  "totalAssets()": { result: "asset" },
  "convertToShares(uint256)": FROM_ASSETS,
  "convertToAssets(uint256)": FROM_SHARES,
  "maxDeposit(address)": { result: "asset" },
  "maxMint(address)": { result: "token" },
  "maxWithdraw(address)": { result: "asset" },
  "maxRedeem(address)": { result: "token" },
  "previewDeposit(uint256)": FROM_ASSETS,
  "previewMint(uint256)": FROM_SHARES,
  "previewWithdraw(uint256)": FROM_ASSETS,
  "previewRedeem(uint256)": FROM_SHARES,
  "deposit(uint256,address)": FROM_ASSETS,
  "mint(uint256,address)": FROM_SHARES,
  "withdraw(uint256,address,address)": FROM_ASSETS,
  "redeem(uint256,address,address)": FROM_SHARES,
};

const REQUIRED: Record<Standard, string[]> = {
  "ERC-20": Object.keys(ERC20),
  "ERC-721": [
    "balanceOf(address)",
    "ownerOf(uint256)",
    "safeTransferFrom(address,address,uint256)",
    "safeTransferFrom(address,address,uint256,bytes)",
    "transferFrom(address,address,uint256)",
    "approve(address,uint256)",
    "setApprovalForAll(address,bool)",
    "getApproved(uint256)",
    "isApprovedForAll(address,address)",
  ],
  "ERC-1155": [
    "balanceOf(address,uint256)",
    "balanceOfBatch(address[],uint256[])",
    "safeTransferFrom(address,address,uint256,uint256,bytes)",
    "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)",
    "setApprovalForAll(address,bool)",
    "isApprovedForAll(address,address)",
  ],
  "ERC-4626": [...Object.keys(ERC20), ...Object.keys(ERC4626)],
};

/** By function or event. Only what a standard, or a universal extension of it, says is an amount. */
const UNITS: Partial<Record<Standard, Record<string, Units>>> = {
  "ERC-20": {
    ...ERC20,
    "increaseAllowance(address,uint256)": { inputs: { 1: "token" } },
    "decreaseAllowance(address,uint256)": { inputs: { 1: "token" } },
    "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)": { inputs: { 2: "token" } },
    "Transfer(address,address,uint256)": { inputs: { 2: "token" } },
    "Approval(address,address,uint256)": { inputs: { 2: "token" } },
  },
  "ERC-4626": {
    ...ERC4626,
    "Deposit(address,address,uint256,uint256)": { inputs: { 2: "asset", 3: "token" } },
    "Withdraw(address,address,address,uint256,uint256)": { inputs: { 3: "asset", 4: "token" } },
  },
};

/** The standards whose every function an ABI has. That says nothing of how they behave. */
export function detectStandards(abi: Abi): Standard[] {
  const present = new Set(abi.filter((item) => item.type === "function").map(toSignature));
  return STANDARDS.filter((standard) => REQUIRED[standard].every((it) => present.has(it)));
}

export function detectUnits(standards: readonly Standard[], signature: string): Units {
  // In a token that is both, the same argument may be an amount or an id.
  if (standards.includes("ERC-721")) return {};
  return standards.map((standard) => UNITS[standard]?.[signature]).find(Boolean) ?? {};
}
