import { join } from "node:path";
import { expect, test } from "vitest";
import { readFuzzConfigFile } from "../../src/fuzz/config/config-file.js";
import { scratch } from "../support/scratch.js";

const read = (text: string) => readFuzzConfigFile(join(scratch({ "c.yaml": text }), "c.yaml"));

test("a key that is set twice is refused by its line, and one in another map is not", async () => {
  await expect(read("seqLen: 1\nquiet: true\nseqLen: 2")).rejects.toThrow("line 3 repeats seqLen");
  expect(await read("a: {b: x}\nb: y")).toEqual({ a: { b: "x" }, b: "y" });
});
