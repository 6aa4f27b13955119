import fc from "fast-check";
import { expect, it } from "vitest";
import { sourceText } from "../sources/source.js";
import { type FileJob, planBatches } from "./batches.js";

function toFile(name: string, version: string, dependency: string): FileJob {
  const entry = { name, file: undefined, text: sourceText(name) };
  const sources = [entry, { name: "lib.sol", file: undefined, text: sourceText(dependency) }];
  const closure = { sources, remappings: [], imports: new Map(sources.map((s) => [s.name, []])) };
  return { entry, job: { closure, version, settings: {} }, targets: [] };
}

it("puts each file in one batch, with one solc and one text for each name", () => {
  const kinds = fc.tuple(fc.constantFrom("0.8.19", "0.8.26"), fc.constantFrom("old", "new"));
  const lists = fc.array(kinds, { maxLength: 300, size: "max" });
  const property = fc.property(lists, fc.integer({ min: 1, max: 8 }), (list, runs) => {
    const files = list.map(([version, text], i) => toFile(`${i}.sol`, version, text));
    const batches = planBatches(files, runs);
    const getNames = (some: FileJob[]) => some.map(({ entry }) => entry.name).sort();
    expect(getNames(batches.flat())).toEqual(getNames(files));
    for (const batch of batches) {
      const keys = batch.map(({ job }) => job.version + job.closure.sources[1]?.text.content);
      expect(new Set(keys).size).toBe(1);
      expect(batch.length).toBeLessThanOrEqual(50);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

it("gives each core a batch once there are files enough", () => {
  const plan = (length: number) =>
    planBatches(
      Array.from({ length }, (_, i) => toFile(`${i}.sol`, "0.8.26", "")),
      2,
    );
  expect([5, 8, 120].map((n) => plan(n).map(({ length }) => length))).toEqual([
    [5],
    [4, 4],
    [30, 30, 30, 30],
  ]);
});
