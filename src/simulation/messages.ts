import type { Transaction } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";

/** As in `eth_call`: `state` replaces an account's whole storage, `stateDiff` only those slots. */
export type AccountOverride = {
  balance?: bigint;
  nonce?: bigint;
  code?: Hex;
  state?: Map<bigint, bigint>;
  stateDiff?: Map<bigint, bigint>;
};
export type StateOverrides = Map<Address, AccountOverride>;

/** A rollup's deposit mints ether for its sender first, who keeps it even if the rest fails. */
export type Sendable = Transaction & { mint?: bigint };
