import { join } from "node:path";
import { expect, test } from "vitest";
import { fixtureText } from "../support/fixtures.js";
import { filesIn, fuzzIn } from "../support/fuzz-cli.js";
import { scratch } from "../support/scratch.js";

const LINES = fixtureText("fuzz-files/Lines.sol");
const MARKERS: Record<string, RegExp> = { runs: /^\*/, reverts: /^r$/, halts: /^e$/, never: /^$/ };

function hitsIn(lcov: string) {
  return new Map(
    [...lcov.matchAll(/^DA:(\d+),(\d+)$/gm)].map(([, line, hits]) => [Number(line), Number(hits)]),
  );
}

test.each(["", "--optimize", "--optimize --via-ir"])(
  "lines are marked as they ran, with solcArgs '%s'",
  async (solcArgs) => {
    const folder = scratch({ "Lines.sol": LINES });
    const args = ["--coverage-dir", "out", "--test-limit", "4000", "--solc-args", solcArgs];
    expect((await fuzzIn(folder, args)).code).toBe(0);
    const [text = ""] = filesIn(join(folder, "out"), ".txt");
    const [name, ...rows] = text.trimEnd().split("\n");
    expect(name).toBe(join(folder, "Lines.sol"));
    expect(rows.map((row) => row.slice(12))).toEqual(LINES.trimEnd().split("\n"));
    const hits = hitsIn(filesIn(join(folder, "out"), ".lcov")[0] ?? "");
    const wrong = rows.filter((row, index) => {
      const wanted = /\/\/ (\w+)$/.exec(row)?.[1] ?? "";
      if (!MARKERS[wanted]) return false;
      // Via IR, solc maps no instruction to some lines: inlined helpers, and inline assembly.
      if (solcArgs.includes("via-ir") && /x % most|returndatacopy|sstore/.test(row))
        return hits.has(index + 1);
      const isCounted = (hits.get(index + 1) ?? 0) > 0;
      return !MARKERS[wanted].test(row.slice(6, 10).trim()) || isCounted === (wanted === "never");
    });
    expect(wrong).toEqual([]);
  },
);

test("instances with different immutables count as one contract, and excluded files are left out", async () => {
  const folder = scratch({
    "Rates.sol": `${fixtureText("inputs/Rates.sol")}\nimport "./lib/deep/Spare.sol";`,
    "lib/deep/Spare.sol": "contract Spare {}",
    "e.yaml":
      "corpusDir: out\ncoverageFormats: [lcov, html, txt]\ncoverageExcludes: [lib/**/*.sol]",
  });
  const { report } = await fuzzIn(folder, [
    "Rates.sol",
    "--config",
    "e.yaml",
    "--test-limit",
    "500",
  ]);
  expect(report.notes).toContainEqual(expect.stringMatching(/covered\.\d+\.html/));
  const [lcov = ""] = filesIn(join(folder, "out"), ".lcov");
  expect(lcov.match(/^SF:.*/gm)).toEqual([`SF:${join(folder, "Rates.sol")}`]);
  const hits = hitsIn(lcov);
  expect([10, 14, 17, 19].map((line) => Math.min(hits.get(line) ?? -1, 2))).toEqual([2, 2, 0, 2]);
  expect(filesIn(join(folder, "out"), ".txt")[0]).not.toContain("contract Spare");
});
