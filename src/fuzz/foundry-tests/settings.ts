// What foundry.toml and `forge-config:` comments say about running tests.
import { parseAddress, parseInteger } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import { type Address, type Block, HARDFORKS, type Hardfork } from "../../evm/types.js";
import { FOUNDRY } from "../../execution/cheatcodes/foundry.js";
import { readProfileKeys } from "../../solidity/config/foundry-profile.js";
import { profileName } from "../../solidity/config/foundry-toml.js";
import type { SourceTree } from "../../solidity/source-tree.js";
import type { Build } from "../../solidity/types.js";

/** What may differ from test to test. */
export type TestSettings = { runs: number; maxRejects: number; allowInternalExpectRevert: boolean };

export type WorldSettings = {
  hardfork: Hardfork;
  chainId: bigint;
  block: Block;
  gasLimit: bigint;
  sender: Address;
  balance: bigint;
};

export type Settings = { world: WorldSettings; tests: TestSettings; seed: number | undefined };

/** By dotted name, such as `fuzz.runs`. */
type Keys = Map<string, unknown>;

const DEFAULTS: TestSettings = { runs: 256, maxRejects: 65536, allowInternalExpectRevert: false };
const MOST_GAS = 2n ** 62n;
const SEEDS = 2n ** 48n;

/** Keys that could change a verdict under forge, and do not here. */
const UNHEEDED = ["isolate", "legacy_assertions", "tx_origin", "gas_price", "eth_rpc_url"];
const UNHEEDED_INLINE = [...UNHEEDED, "evm_version", "gas_limit"];

const COMMENT = /forge-config:\s*([\w-]+)\.([\w.-]+)\s*=\s*"?([^\s"*]+)/g;
const SUBJECT = /^\s*(?:abstract\s+)?(function|contract)\s+([\w$]+)/gm;

function integer(keys: Keys, key: string, bits = 64): bigint | undefined {
  return keys.has(key) ? parseInteger(keys.get(key), `Foundry's ${key}`, { bits }) : undefined;
}

function address(keys: Keys, key: string): Address | undefined {
  if (!keys.has(key)) return undefined;
  return parseAddress(keys.get(key), `Foundry's ${key}`).toLowerCase() as Address;
}

function testSettings(keys: Keys, inherited: TestSettings): TestSettings {
  const runs = Number(integer(keys, "fuzz.runs", 32) ?? inherited.runs);
  if (runs === 0) {
    throw new CupelError("INVALID_CONFIG", "Foundry's fuzz.runs is 0. Give 1 or more.");
  }
  const allows = keys.get("allow_internal_expect_revert") ?? inherited.allowInternalExpectRevert;
  const maxRejects = Number(integer(keys, "fuzz.max_test_rejects", 32) ?? inherited.maxRejects);
  return { runs, maxRejects, allowInternalExpectRevert: `${allows}` === "true" };
}

function noteUnheeded(keys: Keys, names: string[], notes: Set<string>): void {
  for (const key of names) {
    if (!keys.has(key) || /^(false|0)$/.test(`${keys.get(key)}`)) continue;
    notes.add(`Foundry's setting ${key} has no effect here, so forge's verdict may differ.`);
  }
}

/** The engine's oldest rules stand for any that are older still. */
function hardforkOf(evmVersion = "osaka"): Hardfork {
  const name = evmVersion.toLowerCase();
  const isOld = /^(homestead|tangerine|spurious|byzantium|constantinople|petersburg|istanbul)/;
  return HARDFORKS.find((fork) => fork === name) ?? (isOld.test(name) ? "berlin" : "osaka");
}

export async function readSettings(tree: SourceTree, notes: Set<string>): Promise<Settings> {
  const keys = await readProfileKeys(tree.place.root, tree.place.reach);
  noteUnheeded(keys, UNHEEDED, notes);
  const asked = integer(keys, "gas_limit") ?? FOUNDRY.gasLimit;
  const gasLimit = asked < MOST_GAS ? asked : MOST_GAS;
  const { block } = FOUNDRY;
  const seed = integer(keys, "fuzz.seed", 256);
  return {
    world: {
      hardfork: hardforkOf(tree.config.settings.evmVersion),
      chainId: integer(keys, "chain_id") ?? FOUNDRY.chainId,
      block: {
        ...block,
        number: integer(keys, "block_number") ?? block.number,
        timestamp: integer(keys, "block_timestamp") ?? block.timestamp,
        coinbase: address(keys, "block_coinbase") ?? block.coinbase,
        baseFee: integer(keys, "block_base_fee_per_gas") ?? block.baseFee,
        prevRandao: integer(keys, "block_prevrandao", 256) ?? block.prevRandao,
        gasLimit: integer(keys, "block_gas_limit") ?? gasLimit,
      },
      gasLimit,
      sender: address(keys, "sender") ?? FOUNDRY.sender,
      balance: integer(keys, "initial_balance", 256) ?? FOUNDRY.balance,
    },
    tests: testSettings(keys, DEFAULTS),
    seed: seed === undefined ? undefined : Number(seed % SEEDS),
  };
}

/** The keys of the comments in a source, by what they stand before: `Contract` or `Contract.function`. */
function commentedKeys(source: string): Map<string, Keys> {
  const found = new Map<string, Keys>();
  let [contract, from] = ["", 0];
  for (const { 1: kind, 2: name = "", index } of source.matchAll(SUBJECT)) {
    if (kind === "contract") contract = name;
    const comments = [...source.slice(from, index).matchAll(COMMENT)];
    const entries = ["default", profileName()].flatMap((profile) =>
      comments
        .filter((comment) => comment[1] === profile)
        .map(([, , key = "", value]) => [key.replaceAll("-", "_"), value] as const),
    );
    found.set(kind === "contract" ? name : `${contract}.${name}`, new Map(entries));
    from = index;
  }
  return found;
}

/** The settings of a contract, and of each of its functions, with those of its file's comments. */
export function inlineSettings(
  { contract, sources = {} }: Build,
  base: TestSettings,
  notes: Set<string>,
): (test?: string) => TestSettings {
  const source = Object.values(sources).find(({ path }) => path === contract.path)?.content ?? "";
  const commented = source.includes("forge-config:") ? commentedKeys(source) : undefined;
  const over = (inherited: TestSettings, subject: string): TestSettings => {
    const keys = commented?.get(subject) ?? new Map();
    noteUnheeded(keys, UNHEEDED_INLINE, notes);
    return testSettings(keys, inherited);
  };
  const own = over(base, contract.name);
  return (test) => (test === undefined ? own : over(own, `${contract.name}.${test}`));
}
