import type { Account, StateSource } from "../evm/types.js";
import type { Address } from "../primitives/bytes.js";

/** What the worker asks of the host, and waits for. */
export type Question =
  | { about: "account"; address: Address }
  | { about: "storage"; address: Address; slot: bigint }
  | { about: "blockHash"; number: bigint };
export type Answer = Account | bigint;

export type Answerer = (question: Question) => Promise<Answer>;

export function sourceOf(ask: (question: Question) => Answer): StateSource {
  return {
    account: (address) => ask({ about: "account", address }) as Account,
    storage: (address, slot) => ask({ about: "storage", address, slot }) as bigint,
    blockHash: (number) => ask({ about: "blockHash", number }) as bigint,
  };
}

export function keyOf(question: Question): string {
  return Object.values(question).join();
}
