// Runs a contract's constructor and `setUp`, and then each test from the state that they leave.
import type { AbiFunction } from "viem";
import { decodeValues } from "../abi/decode.js";
import { encodeValues } from "../abi/encode.js";
import { listFunctions, toSelector, toSignature } from "../abi/functions.js";
import { SKIP_PREFIX } from "../cheatcodes/cheatcode-revert.js";
import { findLabels } from "../cheatcodes/console.js";
import { BASE_GAS } from "../evm/fuzz-loop/driver.js";
import type { Receipt } from "../evm/types.js";
import { type Fixture, type FixtureCaller, readFixtures } from "../fuzz/targets/fixtures.js";
import type { Rerunnable } from "../harness/set-up.js";
import type { Hex } from "../primitives/bytes.js";
import { bytesToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { recordTrace } from "../trace/record-trace.js";
import { ConsoleTracer } from "./console-tracer.js";
import { runFuzzTest } from "./fuzz-test.js";
import type { PlannedTest, TestOutcome, TestSuite } from "./messages.js";
import type { TestSettings } from "./settings.js";
import { findFaultyHook, findTestFault } from "./special-functions.js";
import { listRows } from "./table-test.js";
import type { TestDeployment } from "./test-deployment.js";

type InputVerdict = "passed" | "failed" | "skipped" | "discarded";

/** To follow an endless loop through all of a test's gas would take minutes. */
const RUNAWAY_GAS = 30_000_000n;

export class TestRunner {
  readonly deployment: TestDeployment;
  /** The constructor or `setUp`, if it failed or skipped the tests. */
  readonly obstacle: TestOutcome | undefined;
  readonly #suite: TestSuite;
  readonly #setUpLogs: string[] = [];
  readonly #start: number;
  readonly #hasSetUpDrawn: boolean;

  constructor(deployment: TestDeployment, suite: TestSuite) {
    this.deployment = deployment;
    this.#suite = suite;
    deployment.configure(suite.settings);
    const obstacle = this.#setUp();
    this.#hasSetUpDrawn = deployment.cheats.random.draws > 0;
    this.obstacle = obstacle && { ...obstacle, usesSeed: this.#hasSetUpDrawn };
    this.#start = deployment.evm.checkpoint();
  }

  /** Back to what `setUp` left. */
  rewind(): void {
    this.deployment.evm.restore(this.#start);
  }

  /** Of an invariant, this tells only whether it holds after `setUp`. */
  test(test: PlannedTest): TestOutcome {
    const { random } = this.deployment.cheats;
    const { draws } = random;
    const outcome = this.#judge(test);
    return { ...outcome, usesSeed: this.#hasSetUpDrawn || random.draws > draws };
  }

  #judge(test: PlannedTest): TestOutcome {
    const { item, settings } = test;
    const { deployment } = this;
    const isInvariant = settings.invariant !== undefined;
    const reason = findTestFault(this.#suite.build.contract, item, isInvariant);
    if (reason) return { item, status: "failed", reason, logs: [] };
    this.rewind();
    deployment.configure(settings);
    if (isInvariant) {
      const outcome = this.#perform(item, deployment.call(item), settings);
      return { ...outcome, gasUsed: undefined };
    }
    const fixtures = item.name.startsWith("table") ? this.#readFixtures() : undefined;
    for (const calldata of this.#preparations(item)) {
      const outcome = this.#perform(item, deployment.call(calldata));
      if (outcome.status !== "passed") return outcome;
    }
    if (fixtures) return this.#table(test, fixtures);
    if (item.inputs.length > 0) return this.#fuzz(test);
    return this.#perform(item, deployment.call(item), settings, this.#suite.tracesPasses);
  }

  #fuzz(test: PlannedTest): TestOutcome {
    const { item, settings } = test;
    const { verdict, runs, calldata } = runFuzzTest(this.#suite, this.deployment, test);
    if (calldata) {
      const outcome = this.#perform(item, this.deployment.call(calldata), settings);
      if (outcome.status === "passed") {
        const message = `It failed on the input ${calldata}, but not when that was run again. This is a fault in cupel: please report it with the seed.`;
        throw new CupelError("INTERNAL_ERROR", message);
      }
      return { ...outcome, gasUsed: undefined, runs, ...(verdict === "failed" && { calldata }) };
    }
    const logs = this.#setUpLogs;
    if (verdict === "passed") return { item, status: "passed", runs, logs };
    const reason = `vm.assume discarded more than ${settings.maxRejects} inputs; use bound in its place`;
    return { item, status: "failed", reason, runs, logs };
  }

  #table({ item, settings }: PlannedTest, fixtures: Map<string, Fixture>): TestOutcome {
    const { evm } = this.deployment;
    const rows = listRows(item, fixtures);
    if (typeof rows === "string") return { item, status: "failed", reason: rows, logs: [] };
    const before = evm.checkpoint();
    const logs = [...this.#setUpLogs];
    for (const [index, calldata] of rows.entries()) {
      evm.restore(before);
      const outcome = this.#perform(item, this.deployment.call(calldata), settings);
      if (outcome.status === "skipped") return outcome;
      if (outcome.status === "failed")
        return { ...outcome, gasUsed: undefined, runs: index + 1, calldata };
      for (const line of outcome.logs.slice(this.#setUpLogs.length)) logs.push(line);
    }
    return { item, status: "passed", runs: rows.length, logs };
  }

  #readFixtures(): Map<string, Fixture> {
    const call: FixtureCaller = (data) => {
      const receipt = this.deployment.call(data)();
      this.rewind();
      return receipt;
    };
    return readFixtures(call, this.#suite.build.contract.abi);
  }

  #setUp(): TestOutcome | undefined {
    const fault = findFaultyHook(this.#suite.build.contract);
    if (fault) return { ...fault, status: "failed", logs: [] };
    for (const { item, run } of this.deployment.listSetUpSteps()) {
      const outcome = this.#perform(item, run, item && this.#suite.settings);
      this.#setUpLogs.splice(0, this.#setUpLogs.length, ...outcome.logs);
      if (outcome.status !== "passed") return outcome;
    }
    return undefined;
  }

  #function(signature: string): AbiFunction | undefined {
    const functions = listFunctions(this.#suite.build.contract.abi);
    return functions.find((item) => toSignature(item) === signature);
  }

  /** The calls that `beforeTestSetup` asks to have made before a test. */
  #preparations(test: AbiFunction): Hex[] {
    const item = this.#function("beforeTestSetup(bytes4)");
    if (!item) return [];
    const argument = encodeValues(item.inputs, [toSelector(test)]).slice(2);
    const { status, output } = this.deployment.call(`${toSelector(item)}${argument}`)();
    this.rewind();
    const decoded = decodeValues([{ type: "bytes[]" }], bytesToHex(output));
    if (status === "success" && decoded) return decoded.values[0] as Hex[];
    throw new CupelError("INVALID_ARGUMENT", "beforeTestSetup gave no bytes[]. Correct it.");
  }

  /** What the contract's `failed()` says, in which old versions of ds-test keep a failure. */
  #saysFailed(): boolean {
    const item = this.#function("failed()");
    if (!item) return false;
    const before = this.deployment.evm.checkpoint();
    const { status, output } = this.deployment.call(item)();
    this.deployment.evm.restore(before);
    return status === "success" && output.length >= 32 && output[31] === 1;
  }

  #verdictOn({ status }: Receipt, settings: TestSettings | undefined): InputVerdict {
    const { deployment } = this;
    if (deployment.cheats.discarded()) return "discarded";
    if (deployment.cheats.skipped()) return "skipped";
    if (status !== "success" || deployment.isMarkedFailed()) return "failed";
    return settings?.legacyAssertions && this.#saysFailed() ? "failed" : "passed";
  }

  /** Gives nothing, and leaves no effect, if the work is more than a tracer can hold. */
  #ifTraceable<Result>(work: () => Result): Result | undefined {
    const { evm } = this.deployment;
    const before = evm.checkpoint();
    try {
      return work();
    } catch (error) {
      if (!(error instanceof CupelError) || error.code !== "LIMIT_EXCEEDED") throw error;
      evm.restore(before);
      return undefined;
    }
  }

  /** Leaves the effects of a pass. Only a test and `setUp` are given their `settings`. */
  #perform(
    item: AbiFunction | undefined,
    run: Rerunnable,
    settings?: TestSettings,
    traces = false,
  ): TestOutcome {
    const { evm, cheats } = this.deployment;
    const before = evm.checkpoint();
    const printed = new ConsoleTracer();
    const watched = this.#ifTraceable(() => run(printed));
    const receipt = watched ?? run();
    const logs = watched
      ? printed.decodeLines(watched)
      : ["(This does too much to trace: its logs are missing.)"];
    const detail = cheats.hint(receipt.output);
    const verdict = this.#verdictOn(receipt, settings);
    const outcome: TestOutcome = {
      item,
      status: verdict === "discarded" ? "failed" : verdict,
      reason: reasonFor(verdict, receipt),
      detail,
      output: bytesToHex(receipt.output),
      gasUsed: receipt.gasUsed - BigInt(BASE_GAS),
      logs: [...this.#setUpLogs, ...logs],
    };
    if (outcome.status !== "failed" && !traces) return outcome;

    const isRunaway = receipt.status === "out of gas" && receipt.gasUsed > RUNAWAY_GAS;
    if (isRunaway) {
      outcome.reason = `out of gas after ${receipt.gasUsed}; the trace is of a run on ${RUNAWAY_GAS}`;
    }
    evm.restore(before);
    const trace = this.#ifTraceable(() =>
      recordTrace(evm, (tracer) => run(tracer, isRunaway ? RUNAWAY_GAS : undefined)),
    );
    if (!trace) return outcome;
    return { ...outcome, trace, labels: new Map([...cheats.labels(), ...findLabels(trace)]) };
  }
}

function reasonFor(verdict: InputVerdict, { status, output }: Receipt): string | undefined {
  if (verdict === "passed") return undefined;
  if (verdict === "skipped") return Buffer.from(output.subarray(SKIP_PREFIX.length)).toString();
  if (verdict === "discarded") return "vm.assume does not hold, and there is no other input to try";
  if (status === "success") return "an assertion failed without reverting; see the logs";
  return status === "revert" ? undefined : status;
}
