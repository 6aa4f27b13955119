import { createSnapshot } from "./chain/create-snapshot.js";
import { deployContract } from "./chain/deploy-contract.js";
import { forkChain } from "./chain/fork-chain.js";
import { impersonate } from "./chain/impersonate.js";
import { revertSnapshot } from "./chain/revert-snapshot.js";
import { sendTx } from "./chain/send-tx.js";
import type { Tool } from "./tool.js";

/** Every tool, in the order in which clients list them. */
export const TOOLS: Tool[] = [
  // source
  // chain: reading
  // chain: writing
  deployContract,
  sendTx,
  impersonate,
  createSnapshot,
  revertSnapshot,
  forkChain,
  // debug
  // fuzz
];
