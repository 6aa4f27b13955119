import { VM } from "../../cheatcodes/foundry.js";
import { CallGenerator } from "../../evm/fuzz-loop/call-generator.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import type { Address } from "../../primitives/bytes.js";
import type { FuzzConfig } from "../config/config.js";
import type { TargetFunction } from "./call.js";
import type { DictionaryConstants } from "./constants.js";
import { Generator, getWordTypes } from "./generator.js";
import { Mutator } from "./mutator.js";
import { Random } from "./random.js";
import { pushBytes, toWords } from "./words.js";

export type Dictionary = {
  driver: Driver;
  config: FuzzConfig;
  targetFunctions: TargetFunction[];
  senders: Address[];
  /** The contracts and other accounts that make good arguments. */
  addresses: Address[];
  constants: DictionaryConstants;
  /** The codes of `Panic` that a test depends on. */
  panics: number[];
  /** Whether a test depends on every revert. */
  pausesOnRevert?: boolean;
};

/** Everything that makes calls, drawing on one seed. */
export type ValueSources = {
  random: Random;
  callGenerator: CallGenerator;
  generator: Generator;
  mutator: Mutator;
};

const CHEATCODES = BigInt(VM);
const BYSTANDER = 0xdeadbeefn;

/**
 * An account without code takes the place of the cheatcodes' address. A contract that is handed
 * that address calls it with a selector that is no cheatcode, which would end the campaign.
 */
function argumentWords(value: bigint): number[] {
  return toWords(value === CHEATCODES ? BYSTANDER : value);
}

/** Streams of one seed are independent of each other. */
export function createValueSources(dictionary: Dictionary, seed: number, stream = 0): ValueSources {
  const { driver, config, targetFunctions, senders, constants } = dictionary;
  const texts = constants.strings
    .map((text) => Buffer.from(text))
    .filter(({ length }) => length > 0 && length <= 32);
  const random = new Random(seed, stream);
  const callGenerator = new CallGenerator(driver, {
    seed,
    stream,
    targetFunctions: targetFunctions.map((targetFunction) => ({
      callee: targetFunction.callee,
      payable: targetFunction.payable,
      scalars: getWordTypes(targetFunction, config),
    })),
    senders: senders.map((sender) => driver.account(sender)),
    constants: [
      ...[0n, ...constants.numbers].flatMap(argumentWords),
      ...texts.flatMap((text) => pushBytes([], text)),
    ],
    addresses: [...senders, ...senders, "0", ...dictionary.addresses].flatMap((address) =>
      argumentWords(BigInt(address)),
    ),
    dictionaryShare: Math.round(config.dictFreq * 100),
    maxTimeDelay: config.maxTimeDelay,
    maxBlockDelay: config.maxBlockDelay,
    maxValue: toWords(config.maxValue),
    panics: dictionary.panics,
    pausesOnRevert: dictionary.pausesOnRevert ?? false,
  });
  const generator = new Generator({
    config,
    targetFunctions,
    strings: constants.strings,
    callGenerator,
    random,
  });
  return {
    random,
    callGenerator,
    generator,
    mutator: new Mutator(generator, callGenerator, random),
  };
}
