import fc from "fast-check";
import { decodeAbiParameters, encodeAbiParameters, parseAbiParameters } from "viem/utils";
import { expect, test } from "vitest";
import { parseAbiType } from "../../abi/abi-type.js";
import { Evm } from "../../evm/evm.js";
import { Driver, INTS } from "../../evm/fuzz-loop/driver.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { DEFAULTS } from "../config/config.js";
import { decodeArgumentTree, WAIT, withTree } from "./call.js";
import { listInputs } from "./inputs.js";
import { createValueSources } from "./value-sources.js";
import { toTupleType } from "./value-type.js";
import { wordAt, wordsToBytes } from "./words.js";

const scalar = fc.oneof(
  fc.constantFrom("address", "bool", "bytes"),
  fc
    .tuple(fc.constantFrom("uint", "int"), fc.integer({ min: 1, max: 32 }))
    .map(([base, size]) => `${base}${8 * size}`),
  fc.integer({ min: 1, max: 32 }).map((size) => `bytes${size}`),
);
const { type } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.tuple(tie("type"), fc.constantFrom("[]", "[1]", "[3]")).map((parts) => parts.join("")),
    fc.array(tie("type"), { minLength: 1, maxLength: 3 }).map((fields) => `(${fields})`),
  ),
}));

const evm = new Evm({ hardfork: "osaka" });

test("every call that is made or mutated is the canonical encoding of valid arguments, within the limits", () => {
  const config = { ...DEFAULTS, maxValue: 12_345n, maxTimeDelay: 1000, maxBlockDelay: 7 };
  const check = (types, seed) => {
    evm.reset({ hardfork: "osaka" });
    const driver = new Driver(evm, {
      callGas: 0,
      propertyGas: 0,
      alarms: [],
      guarded: config.contractAddr,
    });
    const params = parseAbiParameters(types.join());
    const targetFunction = {
      ...WAIT,
      index: 0,
      valueType: toTupleType(params.map(parseAbiType)),
      payable: true,
    };
    const constants = {
      numbers: [2n ** 256n - 1n, 2n ** 255n, 0x1234n << 200n],
      strings: ["text"],
    };
    const dictionary = {
      driver,
      config,
      targetFunctions: [targetFunction],
      senders: config.sender,
      addresses: [],
      constants,
      panics: [],
    };
    const { generator, mutator } = createValueSources(dictionary, seed);
    let call = generator.call(targetFunction);
    for (let round = 0; round < 30; round++) {
      const data = bytesToHex(wordsToBytes(call.words.slice(INTS)));
      expect(encodeAbiParameters(params, decodeAbiParameters(params, data))).toBe(data);
      expect(withTree(call, decodeArgumentTree(call)).words).toEqual(call.words);
      expect(
        wordAt(call.words, 0) <= 12_345n &&
          call.seconds <= 1000 &&
          call.blocks <= 7 &&
          call.sender < 3,
      ).toBe(true);
      call = round % 3 === 0 ? generator.call(targetFunction) : mutator.call(call);
    }
  };
  fc.assert(fc.property(fc.array(type, { minLength: 1, maxLength: 3 }), fc.nat(), check), {
    seed: 1,
    numRuns: 150,
  });
});

test("an enum gets each of its members and nothing else, however its call is made or changed", () => {
  const check = (members: number, isNested: boolean, seed: number) => {
    evm.reset({ hardfork: "osaka" });
    const guarded = DEFAULTS.contractAddr;
    const driver = new Driver(evm, { callGas: 0, propertyGas: 0, alarms: [], guarded });
    const types = parseAbiParameters(isNested ? "uint8, uint8[]" : "uint8, uint8[2]");
    const valueType = toTupleType(types.map(parseAbiType));
    valueType.parts[1].parts[0].members = members;
    const targetFunction = { ...WAIT, index: 0, valueType };
    const dictionary = {
      driver,
      config: DEFAULTS,
      targetFunctions: [targetFunction],
      senders: DEFAULTS.sender,
      addresses: [],
      constants: { numbers: [200n], strings: [] },
      panics: [],
    };
    const { generator, mutator } = createValueSources(dictionary, seed);
    const seen = new Set<number>();
    let call = generator.call(targetFunction);
    for (let round = 0; round < 300; round++) {
      const changed = listInputs(call, DEFAULTS).map(({ set }) => set(BigInt(members)));
      for (const one of [call, ...changed.filter(Boolean)])
        for (const { words } of decodeArgumentTree(one).children[1].children) seen.add(words[0]);
      call = round % 4 === 0 ? generator.call(targetFunction) : mutator.call(call);
    }
    expect([...seen].sort()).toEqual([...new Array(members).keys()]);
  };
  const property = fc.property(fc.integer({ min: 1, max: 7 }), fc.boolean(), fc.nat(), check);
  fc.assert(property, { seed: 1, numRuns: 12 });
});
