// Gives a suite's target functions the fixtures that are named after their parameters.
import type { AbiParameter } from "viem";
import { type AbiValue, canonicalType, parseAbiType } from "../../abi/abi-type.js";
import { encodeValues } from "../../abi/encode.js";
import type { Evm } from "../../evm/evm.js";
import { callTestContract } from "../../harness/set-up.js";
import { hexToBytes } from "../../primitives/bytes.js";
import type { Target } from "../campaign/target.js";
import type { TargetFunction } from "../generation/call.js";
import { isAllowed } from "../generation/restrictions.js";
import { split, type Tree } from "../generation/tree.js";
import { getPart, type ValueType, wordFor } from "../generation/value-type.js";
import { pushBytes } from "../generation/words.js";
import { type Fixture, type FixtureCaller, fixtureKey, readFixtures } from "./fixtures.js";

/** Solidity types `[1, 2, 3]` as `uint8`s, so a number of another size serves if it fits. */
function listFitting(fixture: Fixture, param: AbiParameter, valueType: ValueType): AbiValue[] {
  if (canonicalType(fixture.param) === canonicalType(param)) return fixture.values;
  if (![fixture.param, param].every((one) => parseAbiType(one).kind === "integer")) return [];
  return fixture.values.filter((value) => wordFor(valueType, value as bigint) !== undefined);
}

function toTrees(fixture: Fixture, param: AbiParameter, valueType: ValueType): Tree[] {
  return listFitting(fixture, param, valueType)
    .map((value) => {
      const encoded = hexToBytes(encodeValues([param], [value]));
      return split(valueType, pushBytes([], encoded.subarray(valueType.dynamic ? 32 : 0)), 0);
    })
    .filter(isAllowed);
}

export function withFixtures(
  targetFunctions: TargetFunction[],
  evm: Evm,
  { suite, build, config }: Target,
): TargetFunction[] {
  if (!suite) return targetFunctions;
  const { sender: from, gasLimit } = suite.world;
  const call: FixtureCaller = (data) => {
    const before = evm.checkpoint();
    const receipt = callTestContract(evm, { from, to: config.contractAddr, data, gasLimit })();
    evm.restore(before);
    return receipt;
  };
  const known = readFixtures(call, build.contract.abi);
  return targetFunctions.map((targetFunction) => {
    const fixtures = (targetFunction.function?.inputs ?? []).map((param, at) => {
      const fixture = param.name && known.get(fixtureKey(param.name));
      return fixture ? toTrees(fixture, param, getPart(targetFunction.valueType, at)) : [];
    });
    return fixtures.some(({ length }) => length > 0)
      ? { ...targetFunction, fixtures }
      : targetFunction;
  });
}
