import type { Block, Hardfork } from "../evm/types.js";

/** The rules and the block under which transactions run. */
export type Environment = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  maxCodeSize: number | undefined;
};
