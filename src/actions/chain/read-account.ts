import { parseAddress } from "../../abi/values.js";
import { blockHeader, blockParameter, parseBlock } from "../../chain/blocks.js";
import { byteLength, checksumAddress } from "../../primitives/bytes.js";
import type { ReadAccountAction } from "../../schemas/chain/read-account.js";

/** An account's balance, nonce and code size, all of one block. */
export const fetchAccountSummary: ReadAccountAction = async (session, input, task) => {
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
};
