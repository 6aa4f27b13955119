// What cheatcodes remember. No field's value is ever changed in place, so a shallow copy is a
// checkpoint. Accounts are places in the engine's memory, and a depth is that of the frames that
// the cheatcode's caller starts.

import type { EngineSnapshot } from "../evm/snapshot.js";
import type { Block, Log } from "../evm/types.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { type DataState, FIRST_DATA_STATE } from "./data/state.js";
import { FIRST_RANDOM_STATE, type RandomState } from "./random/state.js";

export type Prank = {
  depth: number;
  /** Whose calls it applies to. */
  prankster: number;
  sender: number;
  origin: number | undefined;
  /** `tx.origin` outside the call that is being pranked. */
  trueOrigin: number | undefined;
  once: boolean;
  delegates: boolean;
  used: boolean;
  /** The ether that the prankster has given the sender for the call that is running. */
  prepaid?: bigint;
};

export type CallPattern = { callee: number; data: Hex; value: bigint | undefined };

/** The last answer is repeated. */
export type Mock = CallPattern & { reverts: boolean; answers: readonly Hex[] };

export type ExpectedCall = CallPattern & {
  gas: bigint | undefined;
  leastGas: bigint | undefined;
  /** Whether more than `count` calls is a failure too. */
  exact: boolean;
  count: bigint;
  seen: bigint;
};

export type ExpectedRevert = {
  depth: number;
  data: Hex | undefined;
  /** Whether the selector alone is compared. */
  partial: boolean;
  reverter: Address | undefined;
  /** How many calls in a row must revert. With zero, the next must not. */
  count: bigint;
  seen: bigint;
  firstToRevert: Address | undefined;
  hasCalled: boolean;
};

export type ExpectedEmit = {
  depth: number;
  /** Whether each of the four topics is compared, then the data. */
  checks: readonly boolean[];
  emitter: Address | undefined;
  anonymous: boolean;
  count: bigint;
  /** The next log after the cheatcode. */
  template: Log | undefined;
  seen: bigint;
  /** Whose logs matched. forge does not add up those of different contracts. */
  source: Address | "several" | undefined;
  /** The log that came nearest. */
  miss: Log | undefined;
};

/** Newest first. */
export type LogList = { log: Log; earlier: LogList } | null;

export type SavedState = { state: EngineSnapshot; block: Uint8Array; transaction: number };

export type ForkBlock = { block: Block; chainId: bigint };

export type CheatState = DataState &
  RandomState & {
    /** By rising depth. */
    pranks: readonly Prank[];
    mocks: readonly Mock[];
    expectedCalls: readonly ExpectedCall[];
    expectedRevert: ExpectedRevert | undefined;
    expectedEmits: readonly ExpectedEmit[];
    /** The depth of the call whose revert discards the input. */
    assumedNoRevert: number | undefined;
    /** Undefined until `recordLogs`. */
    logs: LogList | undefined;
    /** Whether storage accesses have been recorded. A recording ends with its transaction. */
    hasRecorded: boolean;
    snapshots: ReadonlyMap<bigint, SavedState>;
    nextSnapshot: bigint;
    labels: ReadonlyMap<Address, string>;
    /** What `setEnv` has set. */
    variables: ReadonlyMap<string, string>;
    gasPrice: bigint | undefined;
    fork: (ForkBlock & { isActive: boolean }) | undefined;
  };

/** The one empty list, so that a state that is back where it was is seen to be. */
export const NONE: readonly never[] = [];

export const FIRST_STATE: CheatState = {
  ...FIRST_DATA_STATE,
  ...FIRST_RANDOM_STATE,
  pranks: NONE,
  mocks: NONE,
  expectedCalls: NONE,
  expectedRevert: undefined,
  expectedEmits: NONE,
  assumedNoRevert: undefined,
  logs: undefined,
  hasRecorded: false,
  snapshots: new Map(),
  nextSnapshot: 0n,
  labels: new Map(),
  variables: new Map(),
  gasPrice: undefined,
  fork: undefined,
};

export function without<Item>(list: readonly Item[], item: Item): readonly Item[] {
  return list.length === 1 && list[0] === item ? NONE : list.filter((other) => other !== item);
}

export function replaced<Item>(list: readonly Item[], item: Item, by: Item): readonly Item[] {
  return list.map((other) => (other === item ? by : other));
}
