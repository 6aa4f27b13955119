// Whatever is typed, a parser gives a value that can be given back, or a refusal that names a cause.
import fc from "fast-check";
import { encodeAbiParameters, parseAbiParameters } from "viem";
import { expect, test } from "vitest";
import { CupelError } from "../primitives/errors.js";
import type { StorageLayout } from "../project/types.js";
import { locateVariable } from "../storage-layout/locate.js";
import { parsePath } from "../storage-layout/path.js";
import { parseAbiType } from "./abi-type.js";
import { parseValue } from "./arguments.js";
import { encodeValues } from "./encode.js";
import { typedJson } from "./format.js";

fc.configureGlobal({ seed: 1, numRuns: 2000 });

const ADDRESS = `0x${"ab".repeat(20)}`;
const SCALARS = ["0", "1", "-1", "255", "256", "1e2", "max", "true", "0x", "0x00ff", ADDRESS];
const ODD = ["\u202e", "\0", "\ud800", "\ufeff", "٣", "\n", " ", "__proto__", "constructor"];
const text = (...pieces: string[]) =>
  fc.string({ unit: fc.constantFrom(...SCALARS, ...ODD, ...pieces), maxLength: 3 });

function unlessRefused<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    expect(error).toBeInstanceOf(CupelError);
    expect((error as CupelError).code).toMatch(/^(INVALID_ARGUMENT|UNKNOWN_VARIABLE)$/);
    expect((error as CupelError).message).toMatch(/^[^\p{Cc}\p{Cf}\p{Cs}]{1,2000}$/u);
    return undefined;
  }
}

test("any input for any type is refused, or encodes as viem encodes it and reads back", () => {
  const types = parseAbiParameters(
    "uint8, int16, bool, address, bytes2, bytes, uint8[], int8[2], (uint8 a, bool b), bytes[][]",
  );
  const scalar = fc.oneof(fc.constantFrom(...SCALARS), text(".", "_"), fc.double(), fc.boolean());
  const input = fc.oneof(
    scalar,
    fc.array(fc.oneof(scalar, fc.array(scalar, { maxLength: 2 })), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b", "__proto__"), scalar),
    fc.jsonValue({ maxDepth: 2 }),
  );
  let accepted = 0;
  fc.assert(
    fc.property(fc.constantFrom(...types), input, (parameter, given) => {
      const type = parseAbiType(parameter);
      const value = unlessRefused(() => parseValue(type, given, "It"));
      if (value === undefined) return;
      accepted++;
      expect(encodeValues([parameter], [value])).toBe(
        encodeAbiParameters([parameter], [value] as never),
      );
      expect(parseValue(type, typedJson(type, value), "It")).toEqual(value);
    }),
  );
  expect(accepted).toBeGreaterThan(20);
});

const plain = (label: string, numberOfBytes = "32") => ({
  label,
  encoding: "inplace",
  numberOfBytes,
});
const mapping = (key: string, value: string) => ({
  ...plain("mapping"),
  encoding: "mapping",
  key,
  value,
});
const fields = (...names: string[]) =>
  names.map((label, i) => ({ label, slot: `${i}`, offset: 0, type: label }));
const LAYOUT = {
  storage: fields("names", "ticks", "list", "pair", "pool"),
  types: {
    small: plain("int16", "2"),
    owner: plain("address", "20"),
    text: { ...plain("string"), encoding: "bytes" },
    names: mapping("text", "pool"),
    ticks: mapping("small", "list"),
    list: { ...plain("int16[]"), encoding: "dynamic_array", base: "small" },
    pair: { ...plain("int16[2]"), base: "small" },
    held: mapping("owner", "small"),
    pool: { ...plain("struct Pool", "64"), members: fields("owner", "held") },
  },
} as StorageLayout;

test("any storage path is refused, or leads to a place whose printed path leads there too", () => {
  const key = fc.oneof(
    fc.constantFrom(...SCALARS, "owner", "held", "length"),
    text(..."\"'\\.[]#"),
  );
  const forms = (k: string) => [`.${k}`, `[${k}]`, `[${JSON.stringify(k)}]`, `.'${k}'`, k];
  const step = key.chain((k) => fc.constantFrom(...forms(k)));
  const name = fc.constantFrom(...LAYOUT.storage.map(({ label }) => label), ...ODD);
  let accepted = 0;
  fc.assert(
    fc.property(name, fc.array(step, { maxLength: 3 }), (first, steps) => {
      const found = unlessRefused(() => locateVariable(LAYOUT, first + steps.join("")));
      if (!found) return;
      accepted++;
      const { slot, offset } = locateVariable(LAYOUT, found.path);
      expect([slot, offset]).toEqual([found.slot, found.offset]);
    }),
  );
  expect(accepted).toBeGreaterThan(100);
});

test.each(["[", '["', '["\\', ".'", "[ "])("a long run of %j is refused", (piece) => {
  for (const length of [1000, 1_000_000]) {
    expect(unlessRefused(() => parsePath(`a${piece.repeat(length)}[`))).toBeUndefined();
  }
});
