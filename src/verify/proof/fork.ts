import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Node } from "../../chain/node.js";
import { hexToBuffer } from "../../evm/bytes.js";
import type { Address } from "../../evm/types.js";
import type { Task } from "../../task.js";
import { isRefusal } from "./get-proof.js";

const MOST_STATE_BYTES = 500 * 1024 * 1024;

/** By account, the slots that a fork holds itself. The rest it takes from the chain that it forks. */
export type LocalSlots = (address: Address) => Map<bigint, bigint>;

type Metadata = { forkedNetwork?: { forkBlockNumber?: unknown } | null } | null;
type State = { accounts: Record<string, { storage: Record<string, unknown> } | undefined> };

/** The block that an Anvil forks, if it is a fork. */
export async function forkBlockOf(node: Node, task: Task): Promise<bigint | undefined> {
  const metadata = await node.request<Metadata>("anvil_metadata", [], task).catch((error) => {
    if (isRefusal(error)) return null;
    throw error;
  });
  const number = metadata?.forkedNetwork?.forkBlockNumber;
  return Number.isSafeInteger(number) ? BigInt(number as number) : undefined;
}

export async function localSlotsOf(node: Node, task: Task): Promise<LocalSlots> {
  const packed = hexToBuffer(await node.bytes("anvil_dumpState", [], task));
  const state: State | undefined = await promisify(gunzip)(packed, {
    maxOutputLength: MOST_STATE_BYTES,
  })
    .then((json) => JSON.parse(json.toString()))
    .catch(() => undefined);
  if (!state?.accounts) throw node.malformed("anvil_dumpState", "its state");
  const accounts = new Map(Object.entries(state.accounts).map(([a, b]) => [a.toLowerCase(), b]));
  const word = (text: unknown): bigint => node.toQuantity(text, "anvil_dumpState");
  return (address) => {
    const slots = Object.entries(accounts.get(address)?.storage ?? {});
    return new Map(slots.map(([slot, value]) => [word(slot), word(value)]));
  };
}
