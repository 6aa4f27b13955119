// What foundry.toml and `forge-config:` comments set, for tests and for campaigns alike.
import { parseAddress, parseBoolean, parseInteger } from "../../abi/values.js";
import type { Address } from "../../primitives/bytes.js";
import { readProfileKeys } from "../../project/config/foundry-profile.js";
import { readInlineConfig } from "../../project/config/inline-config.js";
import type { Build } from "../../project/types.js";

/** By dotted name, such as `fuzz.runs`. */
type Keys = Map<string, unknown>;

/** Keys that could change a verdict under forge, and never do here. */
const UNHEEDED = ["isolate", "legacy_assertions", "tx_origin", "gas_price", "eth_rpc_url"];

export class ForgeConfig {
  readonly #keys: Keys;
  readonly #inherited: ForgeConfig | undefined;

  /** The selected profile of the project. */
  static async read({ root, reach }: { root: string; reach: string }): Promise<ForgeConfig> {
    return new ForgeConfig(await readProfileKeys(root, reach));
  }

  private constructor(keys: Keys = new Map(), inherited?: ForgeConfig) {
    this.#keys = keys;
    this.#inherited = inherited;
  }

  /** What holds for a contract, or for one of its functions, with the comments of its own file. */
  within(build: Build): (name?: string) => ForgeConfig {
    const own = new ForgeConfig(readInlineConfig(build), this);
    return (name) =>
      name === undefined ? own : new ForgeConfig(readInlineConfig(build, name), own);
  }

  /** `parse` is given the value, and the key as an error is to name it. */
  value<T>(key: string, parse: (input: unknown, label: string) => T): T | undefined {
    if (this.#keys.has(key)) return parse(this.#keys.get(key), `Foundry's ${key}`);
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

  /** A note for each key that it sets itself in vain. `others` are those that the caller ignores. */
  unheeded(others: string[] = []): string[] {
    return [...UNHEEDED, ...others]
      .filter((key) => this.#keys.has(key) && !/^(false|0)$/.test(`${this.#keys.get(key)}`))
      .map((key) => `Foundry's setting ${key} has no effect here, so forge's verdict may differ.`);
  }
}
