import { type AnvilState, readState } from "../../chain/anvil/checkpoint.js";
import { Chains } from "../../chain/chains.js";
import type { Node } from "../../chain/node.js";
import { hexToBytes } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import { type PinnedBlock, pinBlock } from "../../state/pinned-block.js";
import type { StateValue } from "../../state/state-request.js";
import { getRequestKey } from "../../state/state-request.js";

/** A chain's whole state, by `getRequestKey` each request. What it lacks is empty. */
export type FrozenState = Map<string, StateValue>;

function getState(node: Node, accounts: AnvilState["accounts"]): FrozenState {
  const state: FrozenState = new Map();
  const number = (value: unknown): bigint => node.toQuantity(value, "its state");
  for (const [key, { nonce, balance, code, storage }] of accounts) {
    const address = node.toBytes(key, "its state", 20);
    if (!Number.isSafeInteger(nonce)) throw node.malformed("its state", "a nonce");
    state.set(getRequestKey({ about: "account", address }), {
      nonce: BigInt(nonce),
      balance: number(balance),
      code: hexToBytes(node.toBytes(code, "its state")),
    });
    for (const [slot, value] of Object.entries(storage))
      state.set(getRequestKey({ about: "storage", address, slot: number(slot) }), number(value));
  }
  return state;
}

/** Nothing, if the node has moved on from that block. */
function copyAt(node: Node, block: bigint, task: Task): Promise<FrozenState | undefined> {
  const copy = ({ accounts, height }: AnvilState): FrozenState | undefined =>
    BigInt(height) === block ? getState(node, accounts) : undefined;
  return readState(node, copy, task);
}

/**
 * A copy of an Anvil's latest block, which its own methods change in place. There is none of an
 * Anvil that is itself a fork, since that holds only a part of its state.
 */
export async function freeze(
  node: Node,
  block: bigint,
  task: Task,
): Promise<FrozenState | undefined> {
  if ((await node.dialect(task)) !== "anvil") return undefined;
  try {
    const { forkedNetwork } = await node.request<Record<string, unknown>>(
      "anvil_metadata",
      [],
      task,
    );
    if (forkedNetwork !== null) return undefined;
    return await copyAt(node, block, task);
  } catch {
    // Then each value is fetched when it is needed, and that fails aloud.
    return undefined;
  }
}

type NodeInfo = { forkConfig?: { forkUrl?: unknown; forkBlockNumber?: unknown } };

/**
 * What our own Anvil has of its fork, with its changes, and the block that has the rest. Another
 * node is not asked, since it could send us to any host.
 */
export async function localLayer(
  node: Node,
  block: bigint,
  task: Task,
): Promise<{ state: FrozenState; under: PinnedBlock } | undefined> {
  if (!node.isEmbedded) return undefined;
  const { forkConfig } = await node.request<NodeInfo>("anvil_nodeInfo", [], task);
  const { forkUrl, forkBlockNumber } = forkConfig ?? {};
  if (typeof forkUrl !== "string" || typeof forkBlockNumber !== "number") return undefined;
  const state = await copyAt(node, block, task);
  const upstream = await new Chains({}).node(forkUrl, task);
  return state && { state, under: await pinBlock(upstream, BigInt(forkBlockNumber), task) };
}
