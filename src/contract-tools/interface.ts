import type { Abi } from "viem";
import type { NatSpec } from "../project/syntax/natspec.js";

/** All that is known of how to call a contract. Its text is not sanitized, but for `notes`. */
export type ContractInterface = NatSpec & {
  contractName?: string | undefined;
  abi: Abi;
  /** The signatures of the functions that were recovered from bytecode. */
  guessed: string[];
  /** Where it is from, and what was left out. */
  notes: string[];
};
