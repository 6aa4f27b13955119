import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePath, stringStep } from "./path.js";

test.each(["a.b.3", "a[b][3]", " a[ b ].3\n", `a["b"].'3'`])("%j has the steps b and 3", (path) => {
  expect(parsePath(path)).toEqual({ name: "a", steps: ["b", "3"] });
});

test("brackets may hold a dot", () => {
  expect(parsePath("a[1.5 ether]").steps).toEqual(["1.5 ether"]);
});

test.each(["", ".a", "a.", "a..b", "a[1", "a[]", "a[1]b", 'a["b]', "a b"])(
  "%j is refused",
  (path) => {
    expect(() => parsePath(path)).toThrow("Write it like");
  },
);

test("any string key is printed in plain ASCII and read back", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.string({ unit: "binary" })), (key) => {
      expect(stringStep(key)).toMatch(/^[ -~]+$/);
      expect(parsePath(`a.${stringStep(key)}.b`).steps).toEqual([key, "b"]);
    }),
    { seed: 1 },
  );
});
