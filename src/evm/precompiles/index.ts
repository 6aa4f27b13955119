import { type Address, wordToAddress } from "../../primitives/bytes.js";
import { type Hardfork, type HostContract, isHardforkAtLeast } from "../types.js";
import { blake2f } from "./blake2f.js";
import {
  blsG1Add,
  blsG1Msm,
  blsG2Add,
  blsG2Msm,
  blsMapToG1,
  blsMapToG2,
  blsPairing,
} from "./bls12-381.js";
import { bn254Add, bn254Multiply, bn254Pairing } from "./bn254.js";
import { identity, ripemd160, sha256 } from "./hashes.js";
import { berlinModexp, osakaModexp } from "./modexp.js";
import { pointEvaluation } from "./point-evaluation.js";
import { type Precompile, toHostContract, withCache } from "./precompile.js";
import { ecrecover, p256Verify } from "./signatures.js";

/** A later row replaces an earlier one at the same address. */
const PRECOMPILES: readonly [address: number, since: Hardfork, Precompile][] = [
  [0x01, "berlin", withCache(ecrecover)],
  [0x02, "berlin", sha256],
  [0x03, "berlin", ripemd160],
  [0x04, "berlin", identity],
  [0x05, "berlin", berlinModexp],
  [0x05, "osaka", osakaModexp],
  [0x06, "berlin", bn254Add],
  [0x07, "berlin", withCache(bn254Multiply)],
  [0x08, "berlin", withCache(bn254Pairing)],
  [0x09, "berlin", blake2f],
  [0x0a, "cancun", withCache(pointEvaluation)],
  [0x0b, "prague", blsG1Add],
  [0x0c, "prague", withCache(blsG1Msm)],
  [0x0d, "prague", blsG2Add],
  [0x0e, "prague", withCache(blsG2Msm)],
  [0x0f, "prague", withCache(blsPairing)],
  [0x10, "prague", withCache(blsMapToG1)],
  [0x11, "prague", withCache(blsMapToG2)],
  [0x100, "osaka", withCache(p256Verify)],
];

export function listPrecompiles(hardfork: Hardfork): Map<Address, HostContract> {
  const contracts = new Map<Address, HostContract>();
  for (const [address, since, precompile] of PRECOMPILES) {
    if (!isHardforkAtLeast(hardfork, since)) continue;
    contracts.set(wordToAddress(BigInt(address)), toHostContract(precompile));
  }
  return contracts;
}
