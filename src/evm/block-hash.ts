import { bytesToHex } from "../primitives/bytes.js";
import { library } from "./precompiles/libraries.js";

/** For a block that no chain has: the hash of its number in decimal, as in geth, Foundry and the state tests. */
export function madeUpBlockHash(number: bigint): bigint {
  const { keccak_256 } = library("@noble/hashes/sha3.js");
  return BigInt(bytesToHex(keccak_256(Buffer.from(`${number}`))));
}
