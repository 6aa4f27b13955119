import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAbiDocument, requireValidAbi } from "../../src/contract-tools/document/document.js";
import { encodeOperation, listOperations } from "../../src/contract-tools/operations.js";
import { parseSchemaValue, toJsonSchema } from "../../src/contract-tools/schema.js";
import { describeTool } from "../../src/mcp/describe.js";
import { parseToolArguments } from "../../src/schemas/parse-arguments.js";
import { defineFunctionTool } from "../../src/tools/contract/function-tool.js";
import { cast } from "../support/cast.js";

const sizes = fc.integer({ min: 1, max: 32 });
const fieldName = fc.constantFrom("", "value", "tickSpacing", "tick_spacing", "_to", "from", "$");

/** Each type comes with its signature and with values as cast takes them, made without our code. */
const elementary = fc.oneof(
  fc.tuple(fc.boolean(), sizes).map(([signed, size]) => {
    const span = 1n << BigInt(8 * size);
    const min = signed ? -span / 2n : 0n;
    const max = min + span - 1n;
    const values = fc.oneof(fc.constantFrom(min, max), fc.bigInt({ min, max })).map(String);
    return leaf(`${signed ? "" : "u"}int${8 * size}`, values);
  }),
  sizes.map((size) => leaf(`bytes${size}`, hex(size, size))),
  fc.constantFrom(
    leaf("address", hex(20, 20)),
    leaf("bool", fc.boolean()),
    leaf("bytes", hex(0, 40)),
    leaf("string", fc.string({ unit: fc.constantFrom(..."aZé€😀"), minLength: 1, maxLength: 40 })),
  ),
);

function leaf(type, values) {
  return { param: { type }, text: type, values };
}

function hex(minLength, maxLength) {
  return fc
    .uint8Array({ minLength, maxLength })
    .map((it) => `0x${Buffer.from(it).toString("hex")}`);
}

function getArray([{ param, text, values }, length]) {
  const suffix = `[${length ?? ""}]`;
  return {
    param: { ...param, type: param.type + suffix },
    text: text + suffix,
    values: fc.array(values, { minLength: length ?? 0, maxLength: length ?? 3 }),
  };
}

function getTuple(fields) {
  return {
    param: { type: "tuple", components: fields.map(([it, name]) => ({ ...it.param, name })) },
    text: `(${fields.map(([it]) => it.text).join(",")})`,
    values: fc.tuple(...fields.map(([it]) => it.values)).map((fields) => ({ fields })),
  };
}

function tuples(depth) {
  return fc.array(fc.tuple(types(depth), fieldName), { minLength: 1, maxLength: 4 }).map(getTuple);
}

function types(depth) {
  if (depth === 0) return elementary;
  const arrays = fc.tuple(types(depth - 1), fc.constantFrom(undefined, 1, 2)).map(getArray);
  return fc.oneof(elementary, arrays, tuples(depth - 1));
}

function forCast(value) {
  if (Array.isArray(value)) return `[${value.map(forCast).join(",")}]`;
  return value.fields ? `(${value.fields.map(forCast).join(",")})` : `${value}`;
}

/** As a client would write it, knowing only the schema. */
function forSchema(value, schema) {
  if (schema.type === "array") return value.map((it) => forSchema(it, schema.items));
  if (schema.type !== "object") return value;
  return Object.fromEntries(
    schema.required.map((key, i) => [key, forSchema(value.fields[i], schema.properties[key])]),
  );
}

test("what fits a tool's schema is encoded as cast encodes it", () => {
  const validator = new AjvJsonSchemaValidator();
  const calls = tuples(3).chain((type) => fc.tuple(fc.constant(type), type.values));
  const property = fc.property(calls, ([{ param, text }, value]) => {
    const abi = [{ type: "function", name: "f", inputs: param.components, constant: true }];
    const contract = requireValidAbi(parseAbiDocument(abi), "abi");
    const [operation] = listOperations(contract);
    const tool = defineFunctionTool({ address: `0x${"1".repeat(40)}`, contract }, operation, "f");
    const { inputSchema } = describeTool(tool);
    const given = forSchema(value, inputSchema);
    expect(validator.getValidator(inputSchema)(given).errorMessage).toBeUndefined();
    const { data } = encodeOperation(operation, parseToolArguments(tool, given));
    expect(data).toBe(cast("calldata", `f${text}`, "--", ...value.fields.map(forCast)));
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
}, 60_000);

test("below 256 bits, a pattern takes exactly the integers of its type", () => {
  const powers = Array.from({ length: 78 }, (_, exponent) => 10n ** BigInt(exponent));
  const steps = [0n, ...powers, ...powers.map((it) => -it)];
  for (let bits = 8; bits < 256; bits += 8) {
    for (const signed of [false, true]) {
      const pattern = new RegExp(toJsonSchema({ kind: "integer", bits, signed }).pattern);
      const fits = (it) => it === (signed ? BigInt.asIntN(bits, it) : BigInt.asUintN(bits, it));
      const size = 2n ** BigInt(signed ? bits - 1 : bits);
      const numbers = [-size, 0n, size - 1n].flatMap((edge) => steps.map((step) => edge + step));
      expect(numbers.filter((it) => pattern.test(`${it}`) !== fits(it))).toEqual([]);
    }
  }
});

test.each([
  [false, "uint256, 0 to 2^256 - 1.", 0n, 2n ** 256n - 1n],
  [true, "int256, -2^255 to 2^255 - 1.", -(2n ** 255n), 2n ** 255n - 1n],
])("at 256 bits the range is stated and enforced (signed: %s)", (signed, words, min, max) => {
  const type = { kind: "integer", bits: 256, signed };
  expect(toJsonSchema(type).description).toBe(words);
  for (const edge of [min, max]) {
    expect(`${edge}`).toMatch(new RegExp(toJsonSchema(type).pattern));
    expect(parseSchemaValue(type, `${edge}`, "n")).toBe(edge);
  }
  for (const past of [min - 1n, max + 1n])
    expect(() => parseSchemaValue(type, `${past}`, "n")).toThrow();
});

test("a tuple may use its declared names, but not name a field twice", () => {
  const type = { kind: "tuple", fields: [{ name: "isOn", type: { kind: "bool" } }] };
  expect(parseSchemaValue(type, { isOn: true }, "key")).toEqual([true]);
  expect(() => parseSchemaValue(type, { isOn: true, is_on: false }, "key")).toThrow(
    'no field "isOn"',
  );
});
