// Runs a test that takes arguments on many of them, and shrinks those on which it fails.
import type { AbiFunction } from "viem";
import { FOUNDRY, VM } from "../cheatcodes/foundry.js";
import { Driver } from "../evm/fuzz-loop/driver.js";
import { resolveConfig } from "../fuzz/config/settings.js";
import type { Call, TargetFunction } from "../fuzz/generation/call.js";
import { extractConstants } from "../fuzz/generation/constants.js";
import { createValueSources, type ValueSources } from "../fuzz/generation/value-sources.js";
import { encodeCalldata } from "../fuzz/sequence/steps.js";
import { Shrinker } from "../fuzz/shrink/shrinker.js";
import { functionEntry } from "../fuzz/targets/target-functions.js";
import type { Hex } from "../primitives/bytes.js";
import { bytesToHex } from "../primitives/bytes.js";
import { ComparedValues } from "./compared-values.js";
import type { TestSuite } from "./messages.js";
import type { TestSettings } from "./settings.js";
import type { TestDeployment } from "./test-deployment.js";

export type InputVerdict = "passed" | "failed" | "skipped" | "discarded";

/** `calldata` is that of the run which decided it. */
export type ArgumentSearch = { verdict: InputVerdict; runs: number; calldata?: Hex };

const { config: CONFIG } = resolveConfig({ maxTimeDelay: 0, maxBlockDelay: 0, maxValue: 0 });
const SHRINK_TRIES = 2000;
const SHRINK_MS = 10_000;
const MAX_STORED_WORDS = 2000;
/** Watching a run for leads is slow, so it is done for the first and then once in this many. */
const WATCH_EVERY = 32;
/** For each lead that is tried, at least this many inputs are made at random. */
const RUNS_PER_LEAD = 4;

export class FuzzArguments {
  readonly #targetFunctions = new Map<AbiFunction, TargetFunction>();
  readonly #driver: Driver;
  readonly #sources: ValueSources;

  /** To be made on the state that `setUp` has left. */
  constructor(
    { evm, address, libraries }: TestDeployment,
    { build, tests, world, seed }: TestSuite,
  ) {
    const driver = new Driver(evm, { callGas: 0, propertyGas: 0, alarms: [], guarded: address });
    this.#driver = driver;
    for (const { item } of tests) {
      const entry = functionEntry(driver, { address, contract: build.contract }, item);
      this.#targetFunctions.set(item, {
        ...entry,
        index: this.#targetFunctions.size,
        payable: false,
      });
    }
    const scenery = [VM, FOUNDRY.create2Factory.address, ...Object.values(libraries)];
    const contracts = [...evm.dump()].filter(
      ([at, { code }]) => code.length > 0 && !scenery.includes(at),
    );
    const codes = contracts.map(([, { code }]) => code);
    const constants = extractConstants(codes, build);
    const stored = new Set(contracts.flatMap(([, { storage }]) => [...storage.values()]));
    constants.numbers.push(...[...stored].slice(0, MAX_STORED_WORDS));
    const dictionary = {
      driver,
      config: CONFIG,
      constants,
      panics: [],
      targetFunctions: [...this.#targetFunctions.values()],
      senders: [world.sender],
      addresses: contracts.map(([at]) => at),
    };
    this.#sources = createValueSources(dictionary, seed);
  }

  /** `attempt` runs the test once, from the same state each time. */
  search(
    item: AbiFunction,
    settings: TestSettings,
    attempt: (calldata: Hex) => InputVerdict,
  ): ArgumentSearch {
    const targetFunction = this.#targetFunctions.get(item) as TargetFunction;
    const { generator, random } = this.#sources;
    const comparedValues = new ComparedValues(this.#driver, CONFIG, random);
    let [runs, discarded, followed] = [0, 0, 0];
    while (runs < settings.runs) {
      const follows = followed * RUNS_PER_LEAD < settings.runs;
      const lead = follows ? comparedValues.take() : undefined;
      const call = lead ?? generator.call(targetFunction);
      const run = (): InputVerdict => attempt(getData(call));
      const isWatched = follows && (lead || (runs + discarded) % WATCH_EVERY === 0);
      const verdict = isWatched ? comparedValues.watch(call, run) : run();
      if (verdict === "failed")
        return { verdict, runs: runs + 1, calldata: this.#shrink(call, attempt) };
      if (verdict === "skipped") return { verdict, runs: runs + 1, calldata: getData(call) };
      if (lead) followed++;
      else if (verdict === "discarded") discarded++;
      else runs++;
      if (discarded > settings.maxRejects) return { verdict, runs };
    }
    return { verdict: "passed", runs };
  }

  #shrink(call: Call, attempt: (calldata: Hex) => InputVerdict): Hex {
    const deadline = performance.now() + SHRINK_MS;
    let tries = 0;
    const shrinker = new Shrinker([call], {
      trial(calls) {
        tries++;
        return calls[0] && attempt(getData(calls[0])) === "failed" ? calls : undefined;
      },
      limits: CONFIG,
      mayGoOn: () => tries < SHRINK_TRIES && performance.now() < deadline,
      mutate: (other) => this.#sources.mutator.call(other),
    });
    return getData(shrinker.shrink()[0] ?? call);
  }
}

function getData(call: Call): Hex {
  return bytesToHex(encodeCalldata(call));
}
