// Decides, after each call, which tests it has broken.
import type { AbiFunction } from "viem";
import { toSignature } from "../../abi/functions.js";
import type { Cheatcodes } from "../../cheatcodes/cheatcodes.js";
import { Flow, Goal } from "../../evm/enums.js";
import type { WatchedProperty } from "../../evm/fuzz-loop/call-generator.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import { bytesToHex } from "../../primitives/bytes.js";
import type { Target } from "../campaign/target.js";
import {
  type Deployed,
  listEvaluated,
  mustRevert,
  type Test,
  testsAssertions,
} from "../campaign/test-plan.js";
import type { TargetFunction } from "../generation/call.js";
import { functionEntry } from "../targets/target-functions.js";

/** A function that is evaluated after each call, or `atEnd`. Those past the 32nd share their bits. */
type Property = WatchedProperty & { test: number; atEnd: boolean };

export const LEAST_VALUE = -(2n ** 255n);

const OVERFLOW = 0x11;

function getGoal({ name, outputs }: AbiFunction, { suite, config }: Target): Goal {
  // forge ignores what an invariant returns, but its author meant false as a failure.
  if (suite)
    return outputs.map(({ type }) => type).join() === "bool" ? Goal.ReturnTrue : Goal.Succeed;
  return mustRevert(name, config) ? Goal.Revert : Goal.ReturnTrue;
}

export class Oracles {
  readonly tests: Test[] = [];
  /** The tests that the last check found broken. */
  readonly broken: number[] = [];
  /** By test: what an optimization target gave at the last check, if it was evaluated. */
  readonly values: (bigint | undefined)[] = [];
  /** The target functions in which an `assert` failed, in a mode that does not test for that. */
  readonly ignoredAsserts = new Set<TargetFunction>();
  /** The properties that `vm.assume` has kept from being checked in some state. */
  readonly unchecked = new Set<number>();
  /** The properties that have been checked in some state. No other has passed. */
  readonly checked = new Set<number>();
  /** Closed tests are no longer checked. */
  readonly #open: boolean[] = [];
  readonly #driver: Driver;
  readonly #cheats: Cheatcodes;
  readonly #target: Target;
  readonly #properties: Property[];
  readonly #atEnd: Property | undefined;
  /** The first of the tests that are one for each target function, and the tests that stand alone; or -1. */
  readonly #firstAssertion: number = -1;
  readonly #anyEvent: number = -1;
  readonly #anyAssertion: number = -1;
  readonly #anyRevert: number = -1;
  readonly #anyOverflow: number = -1;
  readonly #firstDestruction: number = -1;

  /** `tested` are the contracts whose properties are tests. */
  constructor(
    driver: Driver,
    cheats: Cheatcodes,
    target: Target,
    tested: Deployed[],
    targetFunctions: TargetFunction[],
  ) {
    const { mode, config } = target;
    const { contract } = target.build;
    this.#driver = driver;
    this.#cheats = cheats;
    this.#target = target;
    const from = driver.account(config.psender);
    const evaluated = tested.flatMap((deployed) =>
      listEvaluated(deployed.contract, target).map((test) => ({ ...test, deployed })),
    );
    this.#properties = evaluated.map(({ item, type, deployed, atEnd = false }, index) => ({
      test: this.#add({
        contract: deployed.instance ?? deployed.contract.name,
        name: item.name,
        signature: toSignature(item),
        type,
      }),
      from,
      callee: functionEntry(driver, deployed, item).callee,
      bit: 1 << (index % 32),
      goal: type === "optimization" ? Goal.Measure : getGoal(item, target),
      atEnd,
    }));
    this.#atEnd = this.#properties.find(({ atEnd }) => atEnd);

    const general = (name: string): number =>
      this.#add({ contract: contract.name, name, signature: name, type: "assertion" });
    if (testsAssertions(target)) {
      this.#firstAssertion = this.tests.length;
      for (const targetFunction of targetFunctions) {
        this.#add({
          contract: targetFunction.contract,
          name: targetFunction.name,
          signature: targetFunction.signature,
          type: "assertion",
        });
      }
      if (target.build.declarations.some(isAssertionEvent))
        this.#anyEvent = general("AssertionFailed(..)");
    }
    if (target.suite?.stateless === false) {
      this.#anyAssertion = general("Assertions in the called functions");
      if (target.suite.failOnRevert) this.#anyRevert = general("No call reverts (fail_on_revert)");
    }
    if (mode === "overflow") this.#anyOverflow = general("Integer (over/under)flow");
    if (config.testDestruction) {
      this.#firstDestruction = general("Target contract is not self-destructed");
      general("No contract can be self-destructed");
    }
  }

  /** The codes of `Panic` that `checkCall` has to see. */
  get panics(): number[] {
    return [...this.#target.config.failOnPanics, ...(this.#anyOverflow >= 0 ? [OVERFLOW] : [])];
  }

  /** Whether `checkCall` has to see every call that fails. */
  get judgesReverts(): boolean {
    return this.#target.suite?.stateless === true || this.#anyRevert >= 0;
  }

  /**
   * The properties that are still checked after each call. The core says nothing of one that holds,
   * so until one is in `checked` it has the goal that the core always leaves to the host.
   */
  get watched(): WatchedProperty[] {
    return this.#properties
      .filter(({ test, atEnd }) => this.#open[test] && !atEnd)
      .map((one) => (this.checked.has(one.test) ? one : { ...one, goal: Goal.Measure }));
  }

  /** The test that is checked at the end of a sequence, while it is open. */
  get endTest(): number | undefined {
    const test = this.#atEnd?.test;
    return test !== undefined && this.#open[test] ? test : undefined;
  }

  isOpen(test: number): boolean {
    return this.#open[test] === true;
  }

  close(test: number): void {
    this.#open[test] = false;
  }

  /** Whether the last call ended in a failed assertion. */
  asserted(flow: Flow): boolean {
    return (
      flow === Flow.InvalidOpcode ||
      this.#cheats.assertionFailed() ||
      (flow === Flow.Revert && this.#target.config.failOnPanics.includes(this.#driver.panicCode()))
    );
  }

  /** Judges a call by how it ended. To be called before anything else runs. */
  checkCall(targetFunction: TargetFunction, flow: Flow): void {
    const driver = this.#driver;
    if (this.#cheats.discarded()) return;
    const asserted = this.asserted(flow);
    if (this.#firstAssertion >= 0) {
      const alarmed = driver.raisedAlarm();
      const failed = flow !== Flow.Success && this.judgesReverts && !this.#cheats.skipped();
      if (asserted || alarmed || failed) this.#break(this.#firstAssertion + targetFunction.index);
      if (alarmed) this.#break(this.#anyEvent);
    } else if (asserted && this.#anyAssertion >= 0) {
      this.#break(this.#anyAssertion);
    } else if (asserted) {
      this.ignoredAsserts.add(targetFunction);
    }
    if (flow !== Flow.Success) this.#break(this.#anyRevert);
    if (this.#anyOverflow >= 0 && flow === Flow.Revert && driver.panicCode() === OVERFLOW)
      this.#break(this.#anyOverflow);
    if (this.#firstDestruction >= 0) {
      if (driver.destructions() & 2) this.#break(this.#firstDestruction);
      if (driver.destructions() & 1) this.#break(this.#firstDestruction + 1);
    }
  }

  /** Evaluates the properties that have read something which has changed since they last ran. */
  checkProperties(which?: "all"): void {
    const stale = this.#driver.takeStale() | (which ? -1 : 0);
    if (stale === 0) return;
    for (const property of this.#properties)
      if (stale & property.bit && !property.atEnd) this.#check(property);
  }

  /** Evaluates a suite's `afterInvariant`, if it has one. */
  checkEnd(): void {
    if (this.#atEnd) this.#check(this.#atEnd);
  }

  /** Runs the test's function, if it is a property or an optimization target. */
  evaluator(test: number): (() => Flow) | undefined {
    const property = this.#properties.find((candidate) => candidate.test === test);
    return property && (() => this.#driver.evaluate(property.from, property.callee, property.bit));
  }

  #check(property: Property): void {
    const { from, callee, bit, test, goal } = property;
    if (!this.#open[test]) return;
    const flow = this.#driver.evaluate(from, callee, bit);
    if (this.#cheats.discarded()) {
      this.unchecked.add(test);
      return;
    }
    this.checked.add(test);
    if (goal === Goal.Measure) this.values[test] = this.#returnedInteger(flow);
    else if (!this.#holds(property, flow)) this.#break(test);
  }

  #holds({ goal }: Property, flow: Flow): boolean {
    if (goal === Goal.Revert) return flow === Flow.Revert;
    const returned =
      goal === Goal.Succeed ? flow === Flow.Success : this.#driver.returnedTrue(flow);
    return returned && !this.#cheats.assertionFailed();
  }

  #returnedInteger(flow: Flow): bigint {
    const output = this.#driver.output();
    if (flow !== Flow.Success || output.length !== 32) return LEAST_VALUE;
    return BigInt.asIntN(256, BigInt(bytesToHex(output)));
  }

  #add(test: Test): number {
    this.#open.push(true);
    return this.tests.push(test) - 1;
  }

  #break(test: number): void {
    if (test >= 0 && this.#open[test]) this.broken.push(test);
  }
}

export function isAssertionEvent(item: { type: string; name?: string }): boolean {
  return item.type === "event" && item.name === "AssertionFailed";
}
