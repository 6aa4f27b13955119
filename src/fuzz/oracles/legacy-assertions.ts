// Foundry's `legacy_assertions`: early versions of ds-test keep a failure where only `failed()` tells it.
import type { AbiFunction } from "viem";
import { listFunctions, toSelector, toSignature } from "../../abi/functions.js";
import type { Cheatcodes } from "../../cheatcodes/cheatcodes.js";
import type { DrawInputs } from "../../cheatcodes/random/source.js";
import type { Flow } from "../../evm/enums.js";
import { type Callee, type Driver, INTS } from "../../evm/fuzz-loop/driver.js";
import type { Hex } from "../../primitives/bytes.js";
import type { Target } from "../campaign/target.js";

export const FAILED_SELECTOR: Hex = "0xba414fa6";

const NO_VALUE = new Array<number>(INTS).fill(0);

/** Whether the main contract's `failed()` is asked after the test with this signature. */
export function asksFailed({ plan, build }: Target, signature: string): boolean {
  const isFailed = (item: AbiFunction): boolean => toSelector(item) === FAILED_SELECTOR;
  return (
    (plan.legacyAssertions ?? []).some((item) => toSignature(item) === signature) &&
    listFunctions(build.contract.abi).some(isFailed)
  );
}

/** What `failed()` of the account says now. As under forge, a revert is no failure. */
export function saysFailed(driver: Driver, from: number, account: number): boolean {
  const callee = { account, selector: Number(FAILED_SELECTOR) | 0, selectorSize: 4 };
  return driver.returnedTrue(driver.evaluate(from, callee, 0));
}

/**
 * Tells what `failed()` says in the state that an invariant leaves. An evaluation undoes that state,
 * so the invariant is run once more, on the random values that its evaluation has drawn.
 */
export class LegacyCheck {
  readonly #driver: Driver;
  readonly #random: Cheatcodes["random"];
  #drawnFrom: ReturnType<DrawInputs["open"]>;

  constructor({ driver, cheats }: { driver: Driver; cheats: Cheatcodes }) {
    this.#driver = driver;
    this.#random = cheats.random;
  }

  /** As the driver's. */
  evaluate(from: number, invariant: Callee, bit: number): Flow {
    const { inputs } = this.#random;
    const open: DrawInputs["open"] = () => {
      this.#drawnFrom = inputs?.open();
      return this.#drawnFrom;
    };
    return this.#drawing({ open }, () => this.#driver.evaluate(from, invariant, bit));
  }

  /** Of the invariant that was just evaluated. */
  saysFailedAfter(from: number, invariant: Callee): boolean {
    const driver = this.#driver;
    const before = driver.evm.checkpoint();
    try {
      this.#drawing({ open: () => this.#drawnFrom }, () => driver.send(from, invariant, NO_VALUE));
      return saysFailed(driver, from, invariant.account);
    } finally {
      driver.evm.restore(before);
    }
  }

  #drawing(inputs: DrawInputs, run: () => Flow): Flow {
    const usual = this.#random.inputs;
    this.#random.inputs = inputs;
    try {
      return run();
    } finally {
      this.#random.inputs = usual;
    }
  }
}
