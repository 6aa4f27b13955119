import { type Address, type Hex, keccak } from "./bytes.js";
import { encodeRlp, integerDigits } from "./rlp.js";

/** Where CREATE puts a contract. */
export function computeCreateAddress(deployer: Address, nonce: bigint): Address {
  return hashToAddress(encodeRlp([deployer.slice(2), integerDigits(nonce)]));
}

/** Where CREATE2 puts a contract. */
export function computeCreate2Address(deployer: Address, salt: Hex, initCodeHash: Hex): Address {
  return hashToAddress(`ff${deployer.slice(2)}${salt.slice(2)}${initCodeHash.slice(2)}`);
}

function hashToAddress(digits: string): Address {
  return `0x${keccak(`0x${digits}`).slice(-40)}`;
}
