import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { getBreaks } from "../../scripts/surface/breaks.js";
import { SNAPSHOT, surface } from "../../scripts/surface/surface.js";

const STALE = "The public surface has grown. Refresh its snapshot: npm run surface";

const snapshot = readFileSync(SNAPSHOT, "utf8");
let present: string;
beforeAll(async () => {
  present = await surface();
});

test("nothing that was promised is broken", () => {
  expect(getBreaks(snapshot, present)).toEqual([]);
});

test("the snapshot has all that was added", ({ skip }) => {
  if (present !== snapshot && !process.env.CUPEL_NO_SKIPS) {
    process.stderr.write(`${STALE}\n`);
    skip(STALE);
  }
  expect(present, STALE).toBe(snapshot);
});

test.each([
  ["takes a: absent | string", "", true],
  ["takes a: absent | string", "takes a: string", true],
  ["takes a: string", "takes a: absent | number | string", false],
  ["", "takes a: string", true],
  ["", "takes a: absent | object\n takes a.b: string", false],
  ["takes a: object", "takes a: object\n takes a.b: string", true],
  ["takes a at most: 5", "takes a at most: 4", true],
  ["takes a at most: 5", "takes a at most: 6", false],
  ["takes a: array", "takes a: array\n takes a at most: 6", true],
  ["takes a default: 1", "takes a default: 2", true],
  ["gives a: string", "gives a: absent | string", true],
  ["gives a: absent | string", "gives a: string\n gives b: number", false],
  ['gives a: "x"', 'gives a: "x" | "y"', false],
  ['gives a: "x"', 'gives a: "y"', true],
])("from %j to %j is a break: %s", (before, now, isBreak) => {
  expect(getBreaks(`tool t\n ${before}`, `tool t\n ${now}`).length > 0).toBe(isBreak);
});
