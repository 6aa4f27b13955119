import { blockHeader, parseBlock } from "../../chain/blocks.js";
import { CupelError } from "../../primitives/errors.js";
import type { ForkChainAction } from "../../schemas/chain/fork-chain.js";

/** Replaces the session's chain with a fork of another. */
export const forkLocalChain: ForkChainAction = async (session, input, task) => {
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
};
