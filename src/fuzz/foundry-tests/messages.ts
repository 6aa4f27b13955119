import type { AbiFunction } from "viem";
import type { Account, Address, Block, Hex } from "../../evm/types.js";
import type { Environment, Question } from "../../execution/messages.js";
import type { Trace } from "../../execution/trace.js";
import type { Build } from "../../solidity/types.js";
import type { ForgeWorld } from "../config/forge-world.js";
import type { TestStatus } from "./results.js";
import type { TestSettings } from "./settings.js";

/** A block of a node. The host knows which by the id. */
export type Fork = { id: number; environment: Environment };

export type PlannedTest = { item: AbiFunction; settings: TestSettings };

/** One contract's tests, as the worker is given them. */
export type Suite = {
  build: Build;
  tests: PlannedTest[];
  /** For the constructor and `setUp`. */
  settings: TestSettings;
  world: ForgeWorld;
  variables: ReadonlyMap<string, string>;
  /** The chain to start from, in place of an empty one. */
  chain: Fork | undefined;
  seed: number;
  tracesPasses: boolean;
  keepsState: boolean;
};

/** A result before it is put in words. */
export type Outcome = {
  /** A test, `setUp`, or nothing for the constructor. */
  item: AbiFunction | undefined;
  status: TestStatus;
  /** Where the revert data does not say it all. */
  reason?: string | undefined;
  output?: Hex | undefined;
  gasUsed?: bigint | undefined;
  runs?: number | undefined;
  calldata?: Hex | undefined;
  logs: string[];
  trace?: Trace | undefined;
  labels?: ReadonlyMap<Address, string> | undefined;
};

/** What `setUp` left, as far as that differs from the chain that it started on. */
export type KeptState = {
  accounts: Map<Address, Account & { storage: Map<bigint, bigint> }>;
  block: Block;
  labels: ReadonlyMap<Address, string>;
  /** The chain that it started on or forked, if any. */
  chainId: bigint | undefined;
  hasMocks: boolean;
};

export type SuiteOutcome = { outcomes: Outcome[]; state: KeptState | undefined };

export type TestOrders = { run(suite: Suite): SuiteOutcome };

/** What the worker asks of the host, and waits for. */
export type Request =
  | { about: "start"; test: string }
  | { about: "state"; fork: number; question: Question }
  | { about: "fork"; endpoint: string; block: bigint | undefined }
  | { about: "code"; name: string; kind: "creation" | "runtime" };
