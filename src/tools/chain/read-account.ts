import { z } from "zod";
import { formatEther, formatTime } from "../../abi/format.js";
import { parseAddress } from "../../abi/values.js";
import { blockHeader, blockParameter, parseBlock } from "../../chain/blocks.js";
import { byteLength, checksumAddress } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

export const readAccount = defineTool({
  name: "read_account",
  title: "Read an account",
  group: "chain",
  effect: "none",
  description:
    "Reads an address's ether balance, its nonce and whether it has code, with the chain's id and " +
    "the block's number and time.",
  input: z.object({ address: fields.address, blockTag: fields.block, rpc: fields.rpc }),
  output: z.object({
    address: z.string(),
    balance: z.string().describe("In wei, in decimal."),
    nonce: z.string(),
    hasCode: z.boolean(),
    codeSize: z.number().describe("In bytes."),
    chainId: z.string(),
    blockNumber: z.string(),
    timestamp: z.string().describe("The block's time, in seconds since 1970."),
  }),

  async run(session, input, task) {
    const address = parseAddress(input.address, "address");
    const block = parseBlock(input.blockTag, "blockTag");
    const node = await session.node(input.rpc, task);
    return node.whileSteady(async () => {
      const header = await blockHeader(node, block, task);
      const isFixed = block === "pending" || typeof block === "object";
      const params = [address, blockParameter(isFixed ? block : header.number)];
      const [balance, nonce, code, chainId] = await Promise.all([
        node.quantity("eth_getBalance", params, task),
        node.quantity("eth_getTransactionCount", params, task),
        node.bytes("eth_getCode", params, task),
        node.chainId(task),
      ]);
      return {
        address: checksumAddress(address),
        balance: `${balance}`,
        nonce: `${nonce}`,
        hasCode: code !== "0x",
        codeSize: byteLength(code),
        chainId: `${chainId}`,
        blockNumber: `${header.number}`,
        timestamp: `${header.timestamp}`,
      };
    }, task);
  },

  render({ address, balance, nonce, hasCode, codeSize, chainId, blockNumber, timestamp }) {
    return [
      `${address} has ${hasCode ? `${count(codeSize, "byte")} of code` : "no code"}`,
      `Balance ${balance} wei (${formatEther(BigInt(balance))}), nonce ${nonce}`,
      `Chain ${chainId}, block ${blockNumber}, time ${formatTime(BigInt(timestamp))}`,
    ].join("\n");
  },
});
