import type { Hex } from "../primitives/bytes.js";
import { bytesToHex, hexToBytes } from "../primitives/bytes.js";
import { type Cache, contentKey } from "../store/cache.js";
import type { PinnedBlock } from "./pinned-block.js";
import type { StateValue } from "./state-request.js";

const FORMAT = "block-state-1";

/** A number, or an account's balance, nonce and code. */
export type Stored = string | [string, string, Hex];

/**
 * Runs work on a block with the state that earlier runs read of it, and keeps what it reads. If the
 * node disputes the outcome, what was kept may be the cause: a test network can pass for a real one
 * and change without a new block. So it is dropped, and the work is done again.
 */
export async function withKeptState<Outcome extends { isDisputed: boolean }>(
  { node, parameter, known }: PinnedBlock,
  cache: Cache | undefined,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  // Only a block that is read by its hash never changes.
  if (typeof parameter !== "object") return work();
  // With the node in the key, one that lies cannot speak for another later.
  const key = contentKey(FORMAT, node.label, parameter.blockHash);
  const stored = known.size === 0 ? await cache?.read<[string, Stored][]>(key) : undefined;
  for (const [name, value] of stored ?? []) known.set(name, fromStored(value));

  const kept = known.size;
  let outcome = await work();
  const mayBeStale = outcome.isDisputed && kept > 0;
  if (mayBeStale) {
    known.clear();
    outcome = await work();
  }
  if (outcome.isDisputed) known.clear();
  if (mayBeStale || known.size !== kept) {
    const entries = [...known].map(([name, answer]) => [name, toStored(answer)]);
    await cache?.write(key, entries);
  }
  return outcome;
}

export function toStored(answer: StateValue): Stored {
  if (typeof answer === "bigint") return `${answer}`;
  return [`${answer.balance}`, `${answer.nonce}`, bytesToHex(answer.code)];
}

export function fromStored(stored: Stored): StateValue {
  if (typeof stored === "string") return BigInt(stored);
  return { balance: BigInt(stored[0]), nonce: BigInt(stored[1]), code: hexToBytes(stored[2]) };
}
