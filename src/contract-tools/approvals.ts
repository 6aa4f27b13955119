import type { AbiValue } from "../abi/abi-type.js";
import {
  type Address,
  byteLength,
  checksumAddress,
  type Hex,
  keccakText,
} from "../primitives/bytes.js";
import type { Operation } from "./operations.js";
import type { Standard } from "./standards.js";

const APPROVAL = keccakText("Approval(address,address,uint256)");
const APPROVAL_FOR_ALL = keccakText("ApprovalForAll(address,address,bool)");

/** Where the spender and the amount are among the arguments. The last two are Permit2's and ERC-6909's. */
const APPROVING: Record<string, [spender: number, amount: number]> = {
  "approve(address,uint256)": [0, 1],
  "increaseAllowance(address,uint256)": [0, 1],
  "permit(address,address,uint256,uint256,uint8,bytes32,bytes32)": [1, 2],
  "approve(address,address,uint160,uint48)": [1, 2],
  "approve(address,uint256,uint256)": [0, 2],
};
const APPROVING_ALL = ["setApprovalForAll(address,bool)", "setOperator(address,bool)"];

type Log = { address: Address; topics: Hex[]; data: Hex };
type Call = { to: Address; operation: Operation; values: AbiValue[]; standards: Standard[] };

/** A warning for each approval without a real limit that a call asks for, or that its logs show. */
export function unlimitedApprovals(call: Call, logs: readonly Log[]): string[] {
  const grants = [...grantsAskedFor(call), ...logs.flatMap(grantsLogged)];
  const warnings = grants.map(
    ([token, spender]) =>
      `Unlimited approval: ${checksumAddress(spender)} may take all of the owner's tokens through ${checksumAddress(token)}, now and later, until it is revoked.`,
  );
  return [...new Set(warnings)];
}

function grantsAskedFor({ to, operation, values, standards }: Call): [Address, Address][] {
  if (APPROVING_ALL.includes(operation.signature)) {
    return values[1] === true ? [[to, values[0] as Address]] : [];
  }
  const places = APPROVING[operation.signature];
  // An NFT's `approve` takes an id, which is often a hash.
  if (!places || (standards.includes("ERC-721") && !standards.includes("ERC-20"))) return [];
  return isUnlimited(values[places[1]] as bigint) ? [[to, values[places[0]] as Address]] : [];
}

function grantsLogged({ address, topics, data }: Log): [Address, Address][] {
  const [event, , spender] = topics;
  if (!spender || topics.length !== 3 || byteLength(data) !== 32) return [];
  const isGrant =
    event === APPROVAL
      ? isUnlimited(BigInt(data))
      : event === APPROVAL_FOR_ALL && BigInt(data) > 0n;
  return isGrant ? [[address.toLowerCase() as Address, `0x${spender.slice(26)}`]] : [];
}

/** Tokens that keep allowances in 96 bits, such as UNI, treat that maximum as no limit. */
function isUnlimited(amount: bigint): boolean {
  return amount >= 2n ** 128n - 1n || amount === 2n ** 96n - 1n;
}
