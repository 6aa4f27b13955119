import { CupelError } from "../../primitives/errors.js";
import { isRecord } from "../../primitives/json.js";
import type { Table } from "./foundry-toml.js";
import { requireKnown } from "./foundry-variables.js";

/** A table's values by type. One of another type is an error, never a silent default. */
export class ProfileKeys {
  readonly #table: Table;
  /** Says where a key is set, as an error is to name it. */
  readonly describe: (key: string) => string;

  constructor(table: Table, describe: (key: string) => string) {
    this.#table = table;
    this.describe = describe;
  }

  text(key: string): string | undefined {
    return this.#read(key, "a string", (value) => typeof value === "string");
  }

  flag(key: string): boolean | undefined {
    return this.#read(key, "true or false", (value) => typeof value === "boolean");
  }

  count(key: string): number | undefined {
    return this.#read(key, "a whole number", (n) => Number.isSafeInteger(n) && Number(n) >= 0);
  }

  list(key: string): string[] | undefined {
    const fits = (value: unknown): boolean =>
      Array.isArray(value) && value.every((item) => typeof item === "string");
    return this.#read(key, 'a list of strings, such as ["a", "b"]', fits);
  }

  table(key: string): Table | undefined {
    return this.#read(key, "a table", isRecord);
  }

  tables(key: string): ProfileKeys[] {
    const fits = (value: unknown): boolean => Array.isArray(value) && value.every(isRecord);
    return (this.#read<Table[]>(key, "a list of tables", fits) ?? []).map(
      (table, index) =>
        new ProfileKeys(table, (inner) => `${this.describe(key)}[${index}].${inner}`),
    );
  }

  refuse(key: string, demand: string): never {
    throw new CupelError("INVALID_CONFIG", `${this.describe(key)} must be ${demand}.`);
  }

  #read<Value>(
    key: string,
    expected: string,
    fits: (value: unknown) => boolean,
  ): Value | undefined {
    const value = requireKnown(this.#table[key]);
    return value === undefined || fits(value)
      ? (value as Value | undefined)
      : this.refuse(key, expected);
  }
}
