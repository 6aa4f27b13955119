import fc from "fast-check";
import { encodeAbiParameters, parseAbiParameters } from "viem";
import { expect, test } from "vitest";
import { parseArguments } from "./arguments.js";
import { decodeValues } from "./decode.js";
import { encodeValues } from "./encode.js";
import { formatValue, toJson } from "./format.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const hex = (size?: number) =>
  fc
    .uint8Array({ minLength: size ?? 0, maxLength: size ?? 70 })
    .map((bytes) => `0x${Buffer.from(bytes).toString("hex")}`);
const upTo32 = fc.integer({ min: 1, max: 32 });

/** A parameter of any type, with a generator of its values. */
const { typed } = fc.letrec((tie) => ({
  typed: fc.oneof({ maxDepth: 3 }, tie("leaf"), tie("array"), tie("tuple")),
  leaf: fc.oneof(
    upTo32.map((n) => [{ type: `uint${8 * n}` }, fc.bigInt(0n, 256n ** BigInt(n) - 1n)]),
    upTo32.map((n) => {
      const half = 256n ** BigInt(n) / 2n;
      return [{ type: `int${8 * n}` }, fc.bigInt(-half, half - 1n)];
    }),
    upTo32.map((n) => [{ type: `bytes${n}` }, hex(n)]),
    fc.constantFrom(
      [{ type: "address" }, hex(20)],
      [{ type: "bool" }, fc.boolean()],
      [{ type: "bytes" }, hex()],
      [{ type: "string" }, fc.string({ unit: fc.constantFrom(...'a "\\é語🙂') })],
    ),
  ),
  array: fc
    .tuple(tie("typed"), fc.constantFrom(undefined, 1, 2))
    .map(([[param, values], size]) => [
      { ...param, type: `${param.type}[${size ?? ""}]` },
      fc.array(values, { minLength: size ?? 0, maxLength: size ?? 3 }),
    ]),
  tuple: fc
    .array(tie("typed"), { minLength: 1, maxLength: 3 })
    .map((fields) => [
      { type: "tuple", components: fields.map(([param], i) => ({ ...param, name: `f${i}` })) },
      fc.tuple(...fields.map(([, values]) => values)),
    ]),
}));

const calls = fc
  .array(typed, { maxLength: 3 })
  .chain((list) =>
    fc.tuple(
      fc.constant(list.map(([param]) => param)),
      fc.tuple(...list.map(([, values]) => values)),
    ),
  );
const words = (...values) => `0x${values.map((v) => v.toString(16).padStart(64, "0")).join("")}`;
const decode = (types, data) => decodeValues(parseAbiParameters(types), data);

test("values of any type encode as viem encodes them, and decode back", () => {
  fc.assert(
    fc.property(calls, ([params, values]) => {
      const data = encodeAbiParameters(params, values);
      expect(encodeValues(params, values)).toBe(data);
      expect(decodeValues(params, data)).toEqual({ values, unread: 0 });
    }),
  );
});

test("a value's JSON is accepted back as an argument", () => {
  fc.assert(
    fc.property(calls, ([params, values]) => {
      const json = params.map((param, i) => toJson(param, values[i]));
      expect(parseArguments(params, JSON.parse(JSON.stringify(json)))).toEqual(values);
    }),
  );
});

test("damaged data never throws, and never decodes to more than it holds", () => {
  fc.assert(
    fc.property(calls, fc.nat(), fc.nat(255), ([params, values], position, byte) => {
      const data = Buffer.from(encodeAbiParameters(params, values).slice(2), "hex");
      data[(position * 32 + 31) % (data.length || 1)] = byte;
      const decoded = decodeValues(params, `0x${data.toString("hex")}`);
      if (!decoded) return;
      const size = (encodeValues(params, decoded.values).length - 2) / 2;
      expect(size).toBeLessThan(data.length + 32);
    }),
  );
});

test.each([
  ["address", words(1n << 160n)],
  ["bool", words(2n)],
  ["uint8", words(256n)],
  ["int8", words(128n)],
  ["bytes4", words(1n)],
  ["uint256", "0x01"],
  ["uint256[]", words(32n, 2n ** 255n)],
  ["uint256[]", words(32n, 2n, 1n)],
  ["bytes", words(2n ** 256n - 1n)],
  ["string", words(32n, 33n, 0n)],
  ["uint256[999999999]", words(1n)],
])("%s is not read from data that no such value encodes to (%#)", (type, data) => {
  expect(decode(type, data)).toBeUndefined();
});

test("offsets that all point at one array are refused, not expanded", () => {
  const level = [1000n, ...Array(1000).fill(32_000n)];
  const data = words(32n, ...level, ...level, ...level, 0n);
  expect(decode("uint256[][][][]", data)).toBeUndefined();
});

test("a string without its padding decodes, and bytes left over are counted", () => {
  expect(decode("string", `${words(32n, 2n)}6869`)).toEqual({ values: ["hi"], unread: 0 });
  expect(decode("uint8", words(1n, 2n))).toEqual({ values: [1n], unread: 32 });
});

test("a string shows what is hidden in it, on one line", () => {
  const string = { type: "string" };
  expect(formatValue(string, 'a"\n\u202Eb')).toBe('"a\\"\\n<U+202E>b"');
  expect(toJson(string, "a\n\u0000")).toBe("a<U+000A><U+0000>");
  expect(formatValue(string, "x".repeat(5000))).toContain("(cut at 2000 of 5002 characters)");
  const [notUtf8] = decode("string", `${words(32n, 2n)}fffe`).values;
  expect(formatValue(string, notUtf8)).toBe('hex"fffe"');
});
