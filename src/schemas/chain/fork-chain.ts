import { z } from "zod";
import * as fields from "../fields.js";

export const forkChainInput = z.object({
  url: z.string().optional().describe("The http(s) URL of the node to copy."),
  network: z
    .union([z.string(), z.number()])
    .optional()
    .describe(
      'A network\'s name ("mainnet", "base", "arbitrum-sepolia") or chain id. Its node is ' +
        "<NAME>_RPC_URL from the server's environment, else a public one.",
    ),
  blockNumber: z
    .union([z.string(), z.number()])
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

export type ForkChainInput = z.output<typeof forkChainInput>;
export type ForkChainOutput = z.output<typeof forkChainOutput>;
