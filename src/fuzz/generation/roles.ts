import type { AbiParameter } from "viem";
import { ROLES } from "../../evm/fuzz-loop/records.js";
import type { ValueType } from "./value-type.js";

/** The name of each word of parameters that have no offsets. An array's elements have its name. */
function listWordNames(parameters: readonly AbiParameter[]): string[] {
  return parameters.flatMap((parameter) => {
    const names =
      "components" in parameter ? listWordNames(parameter.components) : [parameter.name ?? ""];
    const lengths = parameter.type.match(/(?<=\[)\d+/g) ?? [];
    const count = lengths.reduce((product, length) => product * Number(length), 1);
    return names.length === 0 ? [] : Array.from({ length: count }, () => names).flat();
  });
}

/** Numbers parameters so that those of one name and type, in any function, have one role. */
export class Roles {
  readonly #roles = new Map<string, number>();

  /** The role of each word. It is 0 for one without a name, and once the roles have run out. */
  assign(parameters: readonly AbiParameter[], wordTypes: ValueType[]): number[] {
    const names = listWordNames(parameters);
    return wordTypes.map(({ kind, bits, members }, word) => {
      const name = names[word]?.replaceAll("_", "").toLowerCase();
      const key = `${name} ${kind} ${bits} ${members}`;
      if (name && !this.#roles.has(key) && this.#roles.size < ROLES - 1)
        this.#roles.set(key, this.#roles.size + 1);
      return this.#roles.get(key) ?? 0;
    });
  }
}
