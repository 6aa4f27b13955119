import { type AnvilState, readState } from "../chain/anvil/checkpoint.js";
import { Chains } from "../chain/chains.js";
import type { Node } from "../chain/node.js";
import { hexToBytes } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { type PinnedBlock, pinBlock } from "./pinned-block.js";
import { getRequestKey, type StateValue } from "./state-request.js";

/** A copy of a chain's accounts and storage, by `getRequestKey`. */
export type FrozenState = Map<string, StateValue>;

/** What `state` lacks is in the block `under` it if the Anvil is itself a fork, and otherwise empty. */
export type AnvilCopy = { state: FrozenState; under: PinnedBlock | undefined };

type NodeInfo = { forkConfig?: { forkUrl?: unknown; forkBlockNumber?: unknown } };

/** An Anvil's own methods change its latest block in place, so long work starts from a copy. */
export async function copyAnvil(block: PinnedBlock, task: Task): Promise<AnvilCopy | undefined> {
  if ((await block.node.dialect(task)) !== "anvil") return undefined;
  // Without a copy each value is fetched when it is needed, and that fails aloud.
  return (await copyWhole(block, task).catch(() => undefined)) ?? copyChanges(block, task);
}

/** There is none of a fork, since that holds only a part of its state. */
async function copyWhole(block: PinnedBlock, task: Task): Promise<AnvilCopy | undefined> {
  const metadata = await block.node.request<Record<string, unknown>>("anvil_metadata", [], task);
  const state = metadata.forkedNetwork === null ? await fetchDump(block, task) : undefined;
  return state && { state, under: undefined };
}

/** Only of our own Anvil's fork. Another node is not asked, since it could send us to any host. */
async function copyChanges(block: PinnedBlock, task: Task): Promise<AnvilCopy | undefined> {
  if (!block.node.isEmbedded) return undefined;
  const { forkConfig } = await block.node.request<NodeInfo>("anvil_nodeInfo", [], task);
  const { forkUrl, forkBlockNumber } = forkConfig ?? {};
  if (typeof forkUrl !== "string" || typeof forkBlockNumber !== "number") return undefined;
  const state = await fetchDump(block, task);
  const upstream = await new Chains({}).node(forkUrl, task);
  return state && { state, under: await pinBlock(upstream, BigInt(forkBlockNumber), task) };
}

/** Nothing, if the node has moved on from that block. */
function fetchDump(
  { node, environment }: PinnedBlock,
  task: Task,
): Promise<FrozenState | undefined> {
  const parse = ({ accounts, height }: AnvilState): FrozenState | undefined =>
    BigInt(height) === environment.block.number ? parseAccounts(node, accounts) : undefined;
  return readState(node, parse, task);
}

function parseAccounts(node: Node, accounts: AnvilState["accounts"]): FrozenState {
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
