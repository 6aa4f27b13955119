// Foundry's fixtures: the values that a test contract lists for the parameters of some name.
import type { Abi, AbiFunction, AbiParameter } from "viem";
import type { AbiValue } from "../../abi/abi-type.js";
import { decodeValues } from "../../abi/decode.js";
import { listFunctions, toSelector } from "../../abi/functions.js";
import type { Status } from "../../evm/types.js";
import { bytesToHex, type Hex, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

/** `param` is the type of one value. */
export type Fixture = { param: AbiParameter; values: AbiValue[] };

/** Calls the test contract. */
export type FixtureCaller = (data: Hex) => { status: Status; output: Uint8Array };

const PREFIX = "fixture";
const MAX_VALUES = 10_000;
const ARRAY_SUFFIX = /\[\d*\]$/;

/** `fixture_Owner` serves `owner` and `_owner` alike. */
export function fixtureKey(parameterName: string): string {
  return parameterName.replace(/^_+|_+$/g, "").toLowerCase();
}

function readOutputs(call: FixtureCaller, item: AbiFunction, args = ""): AbiValue[] | undefined {
  const { status, output } = call(`${toSelector(item)}${args}`);
  return status === "success" ? decodeValues(item.outputs, bytesToHex(output))?.values : undefined;
}

/** A function that returns an array. */
function readFunction(call: FixtureCaller, item: AbiFunction): Fixture | undefined {
  const [array, other] = item.outputs;
  if (!array || other || !ARRAY_SUFFIX.test(array.type)) return undefined;
  const values = readOutputs(call, item)?.[0] as AbiValue[] | undefined;
  return values && { param: { ...array, type: array.type.replace(ARRAY_SUFFIX, "") }, values };
}

/** The getter of a public array, which reverts past its end and gives a struct as its fields. */
function readGetter(call: FixtureCaller, item: AbiFunction): Fixture | undefined {
  const { inputs, outputs } = item;
  const [first, second] = outputs;
  if (!first || inputs.length > 1 || inputs[0]?.type !== "uint256") return undefined;
  const values: AbiValue[] = [];
  while (values.length <= MAX_VALUES) {
    const fields = readOutputs(call, item, wordToHex(BigInt(values.length)).slice(2));
    if (!fields) break;
    values.push(second ? fields : (fields[0] as AbiValue));
  }
  return { param: second ? { type: "tuple", components: outputs } : first, values };
}

/** By `fixtureKey`. Like forge, it passes over a function that reverts or gives no list. */
export function readFixtures(call: FixtureCaller, abi: Abi): Map<string, Fixture> {
  const fixtures = new Map<string, Fixture>();
  for (const item of listFunctions(abi).filter(({ name }) => name.startsWith(PREFIX))) {
    const fixture = item.inputs.length === 0 ? readFunction(call, item) : readGetter(call, item);
    if (!fixture) continue;
    if (fixture.values.length > MAX_VALUES) {
      const message = `${sanitize(item.name, 80)} has more than ${MAX_VALUES} values. List fewer, or rename it if it is no fixture.`;
      throw new CupelError("LIMIT_EXCEEDED", message);
    }
    fixtures.set(fixtureKey(item.name.slice(PREFIX.length)), fixture);
  }
  return fixtures;
}
