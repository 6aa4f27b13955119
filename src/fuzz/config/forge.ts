import { parseAddress, parseBoolean, parseInteger } from "../../abi/values.js";
import type { Address } from "../../primitives/bytes.js";
import { toDottedKeys } from "../../project/config/foundry-profile.js";
import { readSelectedProfile } from "../../project/config/foundry-toml.js";
import { readFoundryVariables, requireKnown } from "../../project/config/foundry-variables.js";
import { type Profiles, readInlineConfig } from "../../project/config/inline-config.js";
import type { Build } from "../../project/types.js";

/** By dotted name, such as `fuzz.runs`. A table, such as `rpc_endpoints`, is there whole too. */
type Keys = Map<string, unknown>;

/** `problem` is why some settings may be missing. */
type Origin = { root: string; profiles: Profiles; problem: string | undefined };

/** Tests share a chain: a campaign has one for its contract, and `cupel test` one for the project. */
export const CHAIN_KEYS = [
  "evm_version",
  "gas_limit",
  "sender",
  "chain",
  "chain_id",
  "block_timestamp",
  "block_number",
];

export class ForgeConfig {
  /** The project's folder. */
  readonly root: string;
  readonly #origin: Origin;
  readonly #keys: Keys;
  readonly #inherited: ForgeConfig | undefined;

  /** The selected profile of the project, under variables such as `FOUNDRY_FUZZ_RUNS`. */
  static async read({ root, reach }: { root: string; reach: string }): Promise<ForgeConfig> {
    const variables = await readFoundryVariables(root, reach);
    const { table, profiles: known } = await readSelectedProfile(root, reach, variables);
    const profiles = { selected: variables.profile, known };
    return new ForgeConfig({ root, profiles, problem: variables.problem }, toDottedKeys(table));
  }

  private constructor(origin: Origin, keys: Keys, inherited?: ForgeConfig) {
    this.root = origin.root;
    this.#origin = origin;
    this.#keys = keys;
    this.#inherited = inherited;
  }

  /** What holds for a contract, or for one of its functions, with the comments of its own file. */
  within(build: Build): (name?: string) => ForgeConfig {
    const origin = this.#origin;
    const read = (name?: string): Keys => readInlineConfig(build, origin.profiles, name);
    const own = new ForgeConfig(origin, read(), this);
    return (name) => (name === undefined ? own : new ForgeConfig(origin, read(name), own));
  }

  /** `parse` is given the value, and the key as an error is to name it. */
  value<T>(key: string, parse: (input: unknown, label: string) => T): T | undefined {
    if (this.#keys.has(key)) return parse(requireKnown(this.#keys.get(key)), `Foundry's ${key}`);
    return this.#inherited?.value(key, parse);
  }

  integer(key: string, bits = 64): bigint | undefined {
    return this.value(key, (input, label) => parseInteger(input, label, { bits }));
  }

  address(key: string): Address | undefined {
    return this.value(key, parseAddress)?.toLowerCase() as Address | undefined;
  }

  flag(key: string): boolean {
    return this.value(key, parseBoolean) ?? false;
  }

  /** What a comment sets, as text. */
  inline(key: string): string | undefined {
    if (!this.#inherited) return undefined;
    return this.#keys.has(key) ? `${this.#keys.get(key)}` : this.#inherited.inline(key);
  }

  /**
   * Why there can be no verdict, if a setting is on that is not applied. `others` are those that
   * the caller cannot apply either, and `notInline` those that it cannot take from a comment.
   */
  findUnsupported(others: string[] = [], notInline: string[] = []): string | undefined {
    const isOn = (key: string): boolean =>
      !/^(false|0|undefined)$/.test(`${this.value(key, String)}`);
    const key = others.find(isOn);
    if (this.#origin.problem) return this.#origin.problem;
    if (key === "eth_rpc_url")
      return "Foundry's setting eth_rpc_url asks for a fork, and a project may not choose a host. Give the node with --rpc-url.";
    if (key)
      return `Foundry's setting ${key} is not supported, and could change the verdict. Turn it off in a profile of its own, or run forge.`;
    const misplaced = notInline.find((one) => this.inline(one) !== undefined);
    return (
      misplaced &&
      `Foundry's setting ${misplaced} cannot be applied from a comment. Set it in foundry.toml.`
    );
  }
}
