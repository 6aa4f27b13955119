import { z } from "zod";
import { blockHeader, parseBlock } from "../../chain/blocks.js";
import { CupelError } from "../../primitives/errors.js";
import { noteLines } from "../../report/sections.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

export const forkChain = defineTool({
  name: "fork_chain",
  title: "Fork a chain",
  group: "chain",
  effect: "destructive",
  description:
    "Replaces the local chain with a copy of another at one block. Every tool that is given no rpc " +
    "then works on the copy, with funded test accounts and no keys; nothing reaches the real " +
    "network. What was deployed or snapshotted locally is lost. Give url or network.",
  input: z.object({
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
  }),
  output: z.object({
    source: z.string().describe("The copied node, without its key."),
    rpc: z.string().describe("The copy's own URL, for tools such as cast."),
    chainId: z.string(),
    blockNumber: z.string(),
    blockHash: z.string(),
    timestamp: z.string(),
    notes: fields.notes,
  }),

  async run(session, input, task) {
    const [source, ...others] = [input.url, input.network].flatMap(
      (given) => `${given ?? ""}`.trim() || [],
    );
    if (source === undefined || others.length > 0) {
      const message = 'Give either url (a node\'s URL) or network (a name such as "mainnet").';
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const block = parseBlock(input.blockNumber, "blockNumber");
    if (block === "pending") {
      const message = 'The pending block cannot be forked. Give "latest" or a number.';
      throw new CupelError("UNSUPPORTED_BLOCK_TAG", message);
    }
    const { node, upstream, replaced } = await (await session.chains()).fork(source, block, task);
    const { number, hash, timestamp } = await blockHeader(node, "latest", task);
    const notes = [
      ...(replaced ? ["The previous local chain is gone, with its contracts and snapshots."] : []),
      ...(session.options.rpc
        ? ["Tools given no rpc now use this fork, not the server's --rpc."]
        : []),
    ];
    return {
      source: upstream.label,
      rpc: node.label,
      chainId: `${await node.chainId(task)}`,
      blockNumber: `${number}`,
      blockHash: node.toBytes(hash, "a block's hash", 32),
      timestamp: `${timestamp}`,
      ...(notes.length > 0 && { notes }),
    };
  },

  render({ source, rpc, chainId, blockNumber, blockHash, timestamp, notes = [] }) {
    return [
      `Forked chain ${chainId} from ${source} at block ${blockNumber} (${blockHash}), time ${timestamp}.`,
      `The copy runs at ${rpc}.`,
      ...noteLines(notes),
    ].join("\n");
  },
});
