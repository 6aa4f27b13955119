import { readState } from "../../chain/anvil/checkpoint.js";
import type { Node } from "../../chain/node.js";
import type { Address } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import { isRefusal } from "./get-proof.js";

/** By account, the slots that a fork holds itself. The rest it takes from the chain that it forks. */
export type LocalSlots = (address: Address) => Map<bigint, bigint>;

type Metadata = { forkedNetwork?: { forkBlockNumber?: unknown } | null } | null;

/** The block that an Anvil forks, if it is a fork. */
export async function fetchForkBlock(node: Node, task: Task): Promise<bigint | undefined> {
  const metadata = await node.request<Metadata>("anvil_metadata", [], task).catch((error) => {
    if (isRefusal(error)) return null;
    throw error;
  });
  const number = metadata?.forkedNetwork?.forkBlockNumber;
  return Number.isSafeInteger(number) ? BigInt(number as number) : undefined;
}

export async function fetchLocalSlots(node: Node, task: Task): Promise<LocalSlots> {
  const storages = await readState(
    node,
    ({ accounts }) => new Map(accounts.map(([at, { storage }]) => [at.toLowerCase(), storage])),
    task,
  );
  const word = (text: unknown): bigint => node.toQuantity(text, "anvil_dumpState");
  return (address) => {
    const slots = Object.entries(storages.get(address) ?? {});
    return new Map(slots.map(([slot, value]) => [word(slot), word(value)]));
  };
}
