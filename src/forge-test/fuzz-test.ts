// Runs a test that takes arguments with the fuzzer's search, and shrinks those on which it fails.

import type { AbiFunction } from "viem";
import type { Target } from "../fuzz/campaign/target.js";
import { DEFAULTS } from "../fuzz/config/config.js";
import type { Call, TargetFunction } from "../fuzz/generation/call.js";
import { NO_TESTS } from "../fuzz/oracles/test-plan.js";
import { Search } from "../fuzz/search/search.js";
import type { StatelessResult } from "../fuzz/search/stateless.js";
import { encodeCalldata } from "../fuzz/sequence/steps.js";
import { shrinkFinding } from "../fuzz/shrink/shrink-finding.js";
import { Harness } from "../fuzz/targets/harness.js";
import { bytesToHex, type Hex } from "../primitives/bytes.js";
import type { PlannedTest, TestSuite } from "./messages.js";
import type { TestDeployment } from "./test-deployment.js";

/** `calldata` is that of the run which decided it. */
export type FuzzTestResult = Pick<StatelessResult, "verdict" | "runs"> & { calldata?: Hex };

const SHRINK_TRIES = 2000;
const SHRINK_MS = 10_000;
const MAX_STORED_WORDS = 2000;
/** The solver may add an input for every so many random ones. Its runs are slow. */
const RUNS_PER_PROBE = 4;

function toTarget(
  { build, world }: TestSuite,
  { address }: TestDeployment,
  item: AbiFunction,
): Target {
  const gas = Number(world.gasLimit);
  return {
    build,
    mode: "foundry",
    cheatDialect: "foundry",
    deployments: [],
    suite: { world, allowInternalExpectRevert: false, ownFunctions: "ifNothingElse" },
    plan: { ...NO_TESTS, stateless: [item] },
    config: {
      ...DEFAULTS,
      contractAddr: address,
      deployer: world.sender,
      psender: world.sender,
      testMaxGas: gas,
      propMaxGas: gas,
      seqLen: 1,
      shrinkLimit: SHRINK_TRIES,
      maxTimeDelay: 0,
      maxBlockDelay: 0,
      maxValue: 0n,
    },
  };
}

/** Starts from the engine's present state, and leaves it so. */
export function runFuzzTest(
  suite: TestSuite,
  deployment: TestDeployment,
  { item, settings }: PlannedTest,
): FuzzTestResult {
  const { evm } = deployment;
  const before = evm.checkpoint();
  // Each call adds one, and under forge none does.
  const { nonce } = evm.account(suite.world.sender);
  if (nonce > 0n) evm.setAccount(suite.world.sender, { nonce: nonce - 1n });
  const harness = new Harness(toTarget(suite, deployment, item), deployment);
  const targetFunction = harness.targetFunctions[0] as TargetFunction;
  harness.constants.numbers.push(
    ...[...harness.deployments.storedWords].slice(0, MAX_STORED_WORDS),
  );

  const { seed } = suite;
  const search = new Search(harness, { seed, stream: 0, limit: Number.MAX_SAFE_INTEGER }, () => {});
  const probes = Math.ceil(settings.runs / RUNS_PER_PROBE);
  const { verdict, runs, call } = search.runStateless(targetFunction, settings, probes);
  const calls = search.runner.falsified.get(0);
  const deadline = performance.now() + SHRINK_MS;
  const isLate = (): boolean => performance.now() > deadline;
  const shrunk = calls && shrinkFinding({ test: 0, calls }, { harness, search, isLate }).calls;
  const decisive: Call | undefined = shrunk?.at(-1) ?? call;
  evm.restore(before);
  return { verdict, runs, ...(decisive && { calldata: bytesToHex(encodeCalldata(decisive)) }) };
}
