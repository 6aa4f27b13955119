import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packMessage, unpackMessage } from "./codec.js";

const ROOM = 1 << 20;

test("plain data comes back as a structured clone would", () => {
  const leaves = [fc.uint8Array(), fc.bigInt(), fc.string(), fc.integer(), fc.boolean()];
  const odd = fc.constantFrom(undefined, null, Number.NaN, -Infinity, "bigint", ["bigint", "1"]);
  const data = fc.anything({ values: [...leaves, odd], withMap: true, withSet: true, maxDepth: 3 });
  fc.assert(
    fc.property(data, (value) => {
      expect(unpackMessage(packMessage(value), ROOM)).toEqual(structuredClone(value));
    }),
    { seed: 1 },
  );
});

test("a key named __proto__ stays a key", () => {
  const value = unpackMessage(deflateRawSync('{"__proto__": {"isAdmin": true}}'), ROOM) as object;
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
});

test.for([
  ["inflates past its room", `"${"x".repeat(ROOM)}"`],
  ["is nested deeply", `${'["",'.repeat(300)}1${"]".repeat(300)}`],
  ["has an endless number", `["bigint", "${"9".repeat(500)}"]`],
  ["has an unknown tag", '["function", "process.exit()"]'],
])("a message that %s is refused", ([, json]) => {
  expect(() => unpackMessage(deflateRawSync(json as string), ROOM)).toThrow();
});
