import { expect, test } from "vitest";
import { locateVariable } from "./locate.js";
import { nameSlot } from "./name-slot.js";
import { readVariable } from "./read.js";

const item = (label, type) => ({ label, type, slot: "0", offset: 0 });
const inPlace = (numberOfBytes, more = {}) => ({
  label: "T",
  encoding: "inplace",
  numberOfBytes,
  ...more,
});

test.each([
  ["a missing type", {}],
  ["a value larger than a slot", { t: inPlace("99999999999") }],
  [
    "a struct whose members overlap",
    { t: inPlace("32", { members: [item("a", "t"), item("b", "t")] }) },
  ],
])("an artifact's layout with %s is refused", async (_, types) => {
  const layout = { storage: [item("x", "t")], types };
  const read = async () => readVariable(locateVariable(layout, "x"), async () => 0n);
  await expect(read()).rejects.toThrow("malformed");
  expect(() => nameSlot(layout, 0n, new Map())).toThrow("malformed");
});
