// A table test is run once for each row of the fixtures that its parameters name.

import type { AbiFunction } from "viem";
import { formatAbiParams } from "viem/utils";
import type { AbiValue } from "../abi/abi-type.js";
import { encodeValues } from "../abi/encode.js";
import { toSelector } from "../abi/functions.js";
import { type Fixture, fixtureKey } from "../fuzz/targets/fixtures.js";
import type { Hex } from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";

/** The calldata of each row, or why the test fails without being run. */
export function listRows(item: AbiFunction, fixtures: Map<string, Fixture>): Hex[] | string {
  if (item.inputs.length === 0) return "a table test needs a parameter; add one, or rename it";
  const columns: AbiValue[][] = [];
  for (const input of item.inputs) {
    const { name = "" } = input;
    const { param, values = [] } = fixtures.get(fixtureKey(name)) ?? {};
    const rows = columns[0]?.length ?? values.length;
    if (!param || values.length === 0)
      return `the parameter "${name}" has no values; list them in a public array, fixture${name.charAt(0).toUpperCase()}${name.slice(1)}`;
    const [wanted, given] = [formatAbiParams([input]), formatAbiParams([param])];
    if (wanted !== given) return `the parameter "${name}" is ${wanted}, and its fixture ${given}`;
    if (values.length !== rows)
      return `the fixture of "${name}" has ${count(values.length, "value")}, and the first has ${rows}`;
    columns.push(values);
  }
  return (columns[0] as AbiValue[]).map((_, row): Hex => {
    const values = columns.map((column) => column[row] as AbiValue);
    return `${toSelector(item)}${encodeValues(item.inputs, values).slice(2)}`;
  });
}
