import { VM } from "../../cheatcodes/foundry.js";
import { Improviser } from "../../evm/fuzz-loop/call-generator.js";
import type { Driver } from "../../evm/fuzz-loop/driver.js";
import type { Address } from "../../primitives/bytes.js";
import type { Config } from "../config/config.js";
import type { Action } from "./call.js";
import type { Constants } from "./constants.js";
import { Generator, layoutOf } from "./generator.js";
import { Mutator } from "./mutator.js";
import { Random } from "./random.js";
import { pushBytes, wordsOf } from "./words.js";

export type Stock = {
  driver: Driver;
  config: Config;
  actions: Action[];
  senders: Address[];
  /** The contracts and other accounts that make good arguments. */
  addresses: Address[];
  constants: Constants;
  /** The codes of `Panic` that a test depends on. */
  panics: number[];
  /** Whether a test depends on every revert. */
  pausesOnRevert?: boolean;
};

/** Everything that makes calls, drawing on one seed. */
export type Supplies = {
  random: Random;
  improviser: Improviser;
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
  return wordsOf(value === CHEATCODES ? BYSTANDER : value);
}

/** Streams of one seed are independent of each other. */
export function suppliesFor(stock: Stock, seed: number, stream = 0): Supplies {
  const { driver, config, actions, senders, constants } = stock;
  const texts = constants.strings
    .map((text) => Buffer.from(text))
    .filter(({ length }) => length > 0 && length <= 32);
  const random = new Random(seed, stream);
  const improviser = new Improviser(driver, {
    seed,
    stream,
    actions: actions.map((action) => ({
      callee: action.callee,
      payable: action.payable,
      scalars: layoutOf(action, config),
    })),
    senders: senders.map((sender) => driver.account(sender)),
    constants: [
      ...[0n, ...constants.numbers].flatMap(argumentWords),
      ...texts.flatMap((text) => pushBytes([], text)),
    ],
    addresses: [...senders, ...senders, "0", ...stock.addresses].flatMap((address) =>
      argumentWords(BigInt(address)),
    ),
    dictionaryShare: Math.round(config.dictFreq * 100),
    maxTimeDelay: config.maxTimeDelay,
    maxBlockDelay: config.maxBlockDelay,
    maxValue: wordsOf(config.maxValue),
    panics: stock.panics,
    pausesOnRevert: stock.pausesOnRevert ?? false,
  });
  const generator = new Generator({
    config,
    actions,
    strings: constants.strings,
    improviser,
    random,
  });
  return { random, improviser, generator, mutator: new Mutator(generator, improviser, random) };
}
