import type { Address, Hardfork, Hex } from "../../evm/types.js";

export const TEST_MODES = [
  "property",
  "assertion",
  "optimization",
  "overflow",
  "exploration",
] as const;
export type TestMode = (typeof TEST_MODES)[number];

/** The settings of a campaign. The names are Echidna's, where it has the setting. */
export type Config = {
  /** The default is `property`. */
  testMode: TestMode | undefined;
  /** What the names of properties start with. */
  prefix: string[];
  testDestruction: boolean;
  stopOnFail: boolean;
  /** The codes of `Panic` that fail an assertion test. */
  failOnPanics: number[];

  testLimit: number;
  seqLen: number;
  shrinkLimit: number;
  /** In seconds. */
  timeout: number | undefined;
  workers: number | undefined;
  seed: number | undefined;
  propMaxGas: number;
  testMaxGas: number;

  contractAddr: Address;
  deployer: Address;
  sender: Address[];
  psender: Address;
  balanceAddr: bigint;
  balanceContract: bigint;
  codeSize: number;
  deployContracts: [Address, string][];
  deployBytecodes: [Address, Hex][];
  solcLibs: string[];
  startTime: number;
  startBlock: number;
  hardfork: Hardfork;

  maxValue: bigint;
  maxTimeDelay: number;
  maxBlockDelay: number;
  dictFreq: number;
  filterFunctions: string[];
  filterBlacklist: boolean;
  excludeViewPure: boolean;
  allContracts: boolean;
  /** Whether senders are contracts that may call back when they are called. */
  callbackActors: boolean;

  format: "text" | "json" | "none";
  quiet: boolean;
  allEvents: boolean;
  projectName: string | undefined;
};

const [FIRST, SECOND, THIRD] = [1, 2, 3].map(
  (n): Address => `0x${`${n}0000`.padStart(40, "0")}`,
) as [Address, Address, Address];

export const DEFAULTS: Config = {
  testMode: undefined,
  prefix: ["echidna_", "property_"],
  testDestruction: false,
  stopOnFail: false,
  failOnPanics: [1],

  testLimit: 50_000,
  seqLen: 100,
  shrinkLimit: 5000,
  timeout: undefined,
  workers: undefined,
  seed: undefined,
  propMaxGas: 12_500_000,
  testMaxGas: 12_500_000,

  contractAddr: "0x00a329c0648769a73afac7f9381e08fb43dbea72",
  deployer: THIRD,
  sender: [FIRST, SECOND, THIRD],
  psender: FIRST,
  balanceAddr: 0xffffffffn,
  balanceContract: 0n,
  codeSize: 0xffffffff,
  deployContracts: [],
  deployBytecodes: [],
  solcLibs: [],
  startTime: 1_524_785_992,
  startBlock: 4_370_000,
  hardfork: "osaka",

  maxValue: 100n * 10n ** 18n,
  maxTimeDelay: 604_800,
  maxBlockDelay: 60_480,
  dictFreq: 0.4,
  filterFunctions: [],
  filterBlacklist: true,
  excludeViewPure: false,
  allContracts: false,
  callbackActors: false,

  format: "text",
  quiet: false,
  allEvents: false,
  projectName: undefined,
};
