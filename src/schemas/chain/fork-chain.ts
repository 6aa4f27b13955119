import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const forkChainInput = z.object({
  url: z.string().optional().describe("The http(s) URL of the node to copy."),
  network: fields.textOrNumber
    .optional()
    .describe(
      'A network\'s name ("mainnet", "base", "arbitrum-sepolia") or chain id. Its node is ' +
        "<NAME>_RPC_URL from the server's environment, else a public one.",
    ),
  blockNumber: fields.textOrNumber
    .optional()
    .describe(
      "The block to copy: a number, hash or tag. Default: the latest. An old one needs an archive node.",
    ),
});

export const forkChainOutput = z.object({
  source: z.string().describe("The copied node, without its key."),
  rpc: z.string().describe("The copy's own URL, for tools such as cast."),
  chainId: z.string(),
  blockNumber: z.string(),
  blockHash: z.string(),
  timestamp: z.string(),
  notes: fields.notes,
});

export type ForkChainAction = Action<typeof forkChainInput, typeof forkChainOutput>;
