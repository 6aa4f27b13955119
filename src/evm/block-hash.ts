import { keccakText } from "../primitives/bytes.js";

/** For a block that no chain has: the hash of its number in decimal, as in geth, Foundry and the state tests. */
export function madeUpBlockHash(number: bigint): bigint {
  return BigInt(keccakText(`${number}`));
}
