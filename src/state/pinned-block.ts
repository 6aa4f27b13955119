import { type BlockHeader, type BlockId, blockHeader, blockParameter } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { unlessRefused } from "../chain/rpc/rpc.js";
import { type Block, HARDFORKS, type Hardfork } from "../evm/types.js";
import { type Hex, wordToAddress } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import type { Environment } from "./environment.js";
import { PROBE, type ProbedRules, readProbe } from "./probe.js";

const KEPT_BLOCKS = 4;
export const UNLIMITED_CODE = 0xffffff;

/** A block of a node, fixed so that every read sees the same state. */
export type PinnedBlock = {
  node: Node;
  /** The block as the last parameter of a request. */
  parameter: ReturnType<typeof blockParameter>;
  header: BlockHeader;
  isDevelopment: boolean;
  environment: Environment;
  warnings: string[];
};

const recentBlocks = new WeakMap<Node, Map<Hex, PinnedBlock>>();

/**
 * A real chain's block is read by hash, so what was learnt about it stays true and is kept.
 * A development node's state changes without a new block, so nothing of it is.
 */
export async function pinBlock(node: Node, id: BlockId, task: Task): Promise<PinnedBlock> {
  const [header, isDevelopment] = await Promise.all([
    blockHeader(node, id, task),
    node.isDevelopment(task),
  ]);
  const describe = async (as: BlockId): Promise<PinnedBlock> => {
    return { ...(await describeBlock(node, header, as, task)), isDevelopment };
  };
  if (id === "pending") return describe(id);
  const { hash } = header;
  if (isDevelopment || !hash) return describe(header.number);

  const recent = recentBlocks.get(node) ?? new Map<Hex, PinnedBlock>();
  recentBlocks.set(node, recent);
  const kept = recent.get(hash);
  if (kept) return kept;
  const pinned = await describe({ hash });
  // The probe fails on a node that takes no hash for a block (EIP-1898).
  if (pinned.warnings.length > 0) return describe(header.number);
  recent.set(hash, pinned);
  if (recent.size > KEPT_BLOCKS) recent.delete(recent.keys().next().value as Hex);
  return pinned;
}

async function describeBlock(
  node: Node,
  header: BlockHeader,
  id: BlockId,
  task: Task,
): Promise<Omit<PinnedBlock, "isDevelopment">> {
  const parameter = blockParameter(id);
  const [chainId, output] = await Promise.all([
    node.chainId(task),
    node.bytes("eth_call", [{ data: PROBE }, parameter], task).catch(unlessRefused),
  ]);
  const probed = output && readProbe(output);
  const hardfork = getHardfork(header, probed);
  const block = toBlock(node, header, probed);
  const maxCodeSize = node.isEmbedded ? UNLIMITED_CODE : undefined;

  const warnings: string[] = [];
  if (!probed) {
    warnings.push(
      `The node would not run a probe of its rules. The block's header suggests ${hardfork}, which was used, with a blob base fee of 1.`,
    );
  } else if (hardfork === "berlin") {
    warnings.push("This block is from before London. Berlin's rules were used; it may be older.");
  }
  const environment = { hardfork, chainId, block, maxCodeSize };
  return { node, parameter, header, environment, warnings };
}

/** The latest fork of which there is a sign. */
function getHardfork({ baseFee, raw }: BlockHeader, probed: ProbedRules | undefined): Hardfork {
  const signs: Record<Hardfork, unknown> = {
    berlin: true,
    london: baseFee !== undefined,
    paris: baseFee !== undefined && /^0x0*$/.test(String(raw.difficulty)),
    shanghai: probed ? probed.shanghai : raw.withdrawalsRoot,
    cancun: probed ? probed.cancun : raw.excessBlobGas,
    prague: probed ? probed.prague : raw.requestsHash,
    osaka: probed?.osaka,
  };
  return HARDFORKS.findLast((hardfork) => signs[hardfork]) ?? "berlin";
}

export function toBlock(node: Node, header: BlockHeader, probed: ProbedRules | undefined): Block {
  const field = (name: string): bigint => node.toQuantity(header.raw[name] ?? "0x0", name);
  const coinbase = probed?.coinbase ?? field("miner");
  return {
    number: probed?.number ?? header.number,
    timestamp: probed?.timestamp ?? header.timestamp,
    coinbase: wordToAddress(coinbase),
    prevRandao: probed?.prevRandao ?? (field("difficulty") || field("mixHash")),
    blobBaseFee: probed?.blobBaseFee || 1n,
    // A node's `eth_call` may change these two, which a mined transaction would not see.
    gasLimit: header.gasLimit,
    baseFee: header.baseFee ?? 0n,
  };
}
