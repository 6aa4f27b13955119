import type { Json } from "../abi/format.js";
import type { StackEntry, TraceNode } from "../debug/simulation.js";
import type { Hex } from "../primitives/bytes.js";

/** With `error` the test could not be run, and nothing is known of its verdict. */
export const FORGE_TEST_STATUSES = ["passed", "failed", "skipped", "error"] as const;
export type TestStatus = (typeof FORGE_TEST_STATUSES)[number];

/** One test, or the constructor or `setUp` that stood in the way of a contract's tests. */
export type TestResult = {
  contract: string;
  path: string;
  name: string;
  signature: string;
  status: TestStatus;
  reason?: string;
  explanation?: string;
  /** Of a test without arguments, not counting what any transaction costs. */
  gasUsed?: string;
  /** Of a test with arguments: how many inputs it was run on, without those that it discarded. */
  runs?: number;
  counterexample?: { call: string; args: Record<string, Json>; calldata: Hex };
  logs: string[];
  stack?: StackEntry[];
  callTrace?: TraceNode[];
};

export type ForgeTestReport = Record<"passed" | "failed" | "skipped" | "errors", number> & {
  /** Where the arguments of tests came from. */
  seed: number;
  tests: TestResult[];
  notes: string[];
};
