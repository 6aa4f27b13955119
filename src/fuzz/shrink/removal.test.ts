import fc from "fast-check";
import { expect, test } from "vitest";
import { removeRuns } from "./removal.js";

test("exactly the items that are needed stay, in order", () => {
  const check = (needs: boolean[]) => {
    const items = needs.map((_, index) => index);
    const needed = items.filter((item) => needs[item]);
    const accept = (shorter: number[]) =>
      needed.every((item) => shorter.includes(item)) ? shorter : undefined;
    expect(removeRuns(items, accept)).toEqual(needed);
  };
  fc.assert(fc.property(fc.array(fc.boolean(), { maxLength: 40 }), check), { seed: 1 });
});

test("the spared items are never offered for removal", () => {
  expect(removeRuns([1, 2, 3, 4, 5], (shorter) => shorter, 2)).toEqual([4, 5]);
});
