// Runs a contract's constructor and `setUp`, and then each test from the state that they leave.
import type { AbiFunction } from "viem";
import { decodeValues } from "../abi/decode.js";
import { encodeValues } from "../abi/encode.js";
import { listFunctions, toSelector, toSignature } from "../abi/functions.js";
import { SKIP_PREFIX } from "../cheatcodes/cheatcode-revert.js";
import { decodeConsoleLines, findLabels } from "../cheatcodes/console.js";
import { BASE_GAS } from "../evm/fuzz-loop/driver.js";
import type { Receipt } from "../evm/types.js";
import type { Rerunnable } from "../harness/set-up.js";
import type { Hex } from "../primitives/bytes.js";
import { bytesToHex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { recordTrace } from "../trace/record-trace.js";
import { runFuzzTest } from "./fuzz-test.js";
import type { PlannedTest, TestOutcome, TestSuite } from "./messages.js";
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

  constructor(deployment: TestDeployment, suite: TestSuite) {
    this.deployment = deployment;
    this.#suite = suite;
    deployment.configure(suite.settings);
    this.obstacle = this.#setUp();
    this.#start = deployment.evm.checkpoint();
  }

  /** Back to what `setUp` left. */
  rewind(): void {
    this.deployment.evm.restore(this.#start);
  }

  test({ item, settings }: PlannedTest): TestOutcome {
    if (item.name.startsWith("table"))
      throw new CupelError("UNSUPPORTED", "Table tests are not supported. Run it with forge.");
    const { deployment } = this;
    this.rewind();
    deployment.configure(settings);
    for (const calldata of this.#preparations(item)) {
      const outcome = this.#perform(item, deployment.call(calldata), false);
      if (outcome.status !== "passed") return outcome;
    }
    const mustFail = item.name.startsWith("testFail");
    if (item.inputs.length === 0) {
      return this.#perform(item, deployment.call(item), mustFail, this.#suite.tracesPasses);
    }

    const { verdict, runs, calldata } = runFuzzTest(this.#suite, deployment, { item, settings });
    if (calldata) {
      const outcome = this.#perform(item, deployment.call(calldata), mustFail);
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

  #setUp(): TestOutcome | undefined {
    for (const { item, run } of this.deployment.listSetUpSteps()) {
      const outcome = this.#perform(item, run, false);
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

  #verdictOn({ status }: Receipt, mustFail: boolean): InputVerdict {
    const { deployment } = this;
    if (deployment.cheats.discarded()) return "discarded";
    if (deployment.cheats.skipped()) return "skipped";
    const fails = status !== "success" || deployment.isMarkedFailed();
    return fails === mustFail ? "passed" : "failed";
  }

  /** Leaves the effects. The verdict is from a run of its own, since a trace may be too large to take. */
  #perform(
    item: AbiFunction | undefined,
    run: Rerunnable,
    mustFail: boolean,
    traces = false,
  ): TestOutcome {
    const { evm, cheats } = this.deployment;
    const before = evm.checkpoint();
    const receipt = run();
    const verdict = this.#verdictOn(receipt, mustFail);
    const outcome: TestOutcome = {
      item,
      status: verdict === "discarded" ? "failed" : verdict,
      reason: reasonFor(verdict, receipt, mustFail),
      output: bytesToHex(receipt.output),
      gasUsed: receipt.gasUsed - BigInt(BASE_GAS),
      logs: [...this.#setUpLogs],
    };
    const isRunaway = receipt.status === "out of gas" && receipt.gasUsed > RUNAWAY_GAS;
    if (isRunaway && verdict === "failed") {
      outcome.reason = `out of gas after ${receipt.gasUsed}; the trace is of a run on ${RUNAWAY_GAS}`;
    }
    evm.restore(before);
    try {
      const trace = recordTrace(evm, (tracer) => run(tracer, isRunaway ? RUNAWAY_GAS : undefined));
      outcome.logs = [...outcome.logs, ...decodeConsoleLines(trace)];
      if (outcome.status !== "failed" && !traces) return outcome;
      return { ...outcome, trace, labels: new Map([...cheats.labels(), ...findLabels(trace)]) };
    } catch (error) {
      if (!(error instanceof CupelError) || error.code !== "LIMIT_EXCEEDED") throw error;
      evm.restore(before);
      run();
      return {
        ...outcome,
        logs: [...outcome.logs, "(This does too much to trace: its logs are missing.)"],
      };
    }
  }
}

function reasonFor(verdict: InputVerdict, receipt: Receipt, mustFail: boolean): string | undefined {
  const { status, output } = receipt;
  if (verdict === "passed") return undefined;
  if (verdict === "skipped") return Buffer.from(output.subarray(SKIP_PREFIX.length)).toString();
  if (verdict === "discarded") return "vm.assume does not hold, and there is no other input to try";
  if (mustFail) return "a testFail test must fail, and this one did not";
  if (status === "success") return "an assertion failed without reverting; see the logs";
  return status === "revert" ? undefined : status;
}
