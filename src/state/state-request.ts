import { type Account, NO_ACCOUNT, type StateSource } from "../evm/types.js";
import type { Address } from "../primitives/bytes.js";

/** What the worker asks of the host, and waits for. */
export type StateRequest =
  | { about: "account"; address: Address }
  | { about: "storage"; address: Address; slot: bigint }
  | { about: "blockHash"; number: bigint };
export type StateRead = Exclude<StateRequest, { about: "blockHash" }>;
export type StateValue = Account | bigint;

export type StateProvider = (request: StateRequest) => Promise<StateValue>;

export function toStateSource(ask: (request: StateRequest) => StateValue): StateSource {
  return {
    account: (address) => ask({ about: "account", address }) as Account,
    storage: (address, slot) => ask({ about: "storage", address, slot }) as bigint,
    blockHash: (number) => ask({ about: "blockHash", number }) as bigint,
  };
}

export function askSource(source: StateSource, request: StateRequest): StateValue {
  if (request.about === "blockHash") return source.blockHash(request.number);
  if (request.about === "account") return source.account(request.address);
  return source.storage(request.address, request.slot);
}

/** The answer of an empty chain. */
export function getEmptyValue({ about }: StateRequest): StateValue {
  return about === "account" ? NO_ACCOUNT : 0n;
}

export function getRequestKey(request: StateRequest): string {
  return Object.values(request).join();
}
