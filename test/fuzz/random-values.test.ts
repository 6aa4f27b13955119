import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { Campaign } from "../../src/fuzz/campaign/campaign.js";
import { foundryTest } from "../../src/fuzz/export/foundry-test.js";
import { openProject, type Project } from "../../src/project/project.js";
import { runCampaign } from "../support/campaign.js";
import { copyFixtures } from "../support/fixtures.js";
import { underForge } from "../support/forge-run.js";
import { scratch } from "../support/scratch.js";

const folder = scratch();
const corpusDir = join(folder, "corpus");

let project: Project;
let campaign: Campaign;

function getFinding(name: string, from = campaign) {
  return from.findings().find(({ test }) => test.name === name);
}

function listDraws(name: string, from = campaign): string[][] {
  return getFinding(name, from).test.transactions.map(({ drawn }) => drawn);
}

beforeAll(async () => {
  vi.stubEnv("CUPEL_HOME", join(folder, ".home"));
  project = await openProject(copyFixtures(folder, "test-inputs"));
  const config = { testLimit: 8000, shrinkLimit: 2000, corpusDir, coverageFormats: [] };
  campaign = await runCampaign(project, { contract: "Suite" }, config);
});
afterAll(() => project.close());

test("each draw is shrunk on its own, within its range", () => {
  expect(listDraws("invariant_lowest")).toEqual([["1", "-300"]]);
  const [first, second, third] = listDraws("invariant_total").flat().map(Number);
  expect([Math.max(first, second) <= 1000, third]).toEqual([true, undefined]);
  expect(listDraws("testFuzz_drawn")).toEqual([["0", `${0x80n << 48n}`]]);
});

test("a comparison with a draw is solved", () => {
  expect(listDraws("invariant_closed")).toEqual([[`${0x1234567890abcdefn}`]]);
});

test("a random address is never small, known beforehand or drawn twice", () => {
  expect(getFinding("invariant_fresh")).toBeUndefined();
});

test("a handler gets the suite's fixtures", () => {
  expect(getFinding("invariant_locked").test.transactions).toMatchObject([{ function: "unlock" }]);
});

test("exported tests fail under forge as the findings do, or say that they cannot", () => {
  const tests = campaign.findings().map(foundryTest);
  expect(underForge(folder, tests)).toEqual({
    // The letter depends on what `setUp` drew.
    Suite_invariant_total: /limit \w/.exec(getFinding("invariant_total").test.explanation)[0],
    Suite_invariant_lowest: "low",
    Suite_invariant_locked: "unlocked",
    Suite_invariant_sampled: "sampled",
    Suite_testFuzz_drawn: "drawn",
    Suite_invariant_closed: expect.stringMatching(/^not reproduced/),
  });
});

test("a sequence that is written with its draws runs with them", async () => {
  const run = async (text: string) => (await campaign.live.execute(text, false, {})).transactions;
  const [low] = await run("Handler.tilt(1) drawing [1, -300]");
  expect(low).toMatchObject({ logs: ["drew [1, -300]"], failed_tests: ["invariant_lowest"] });
  const [high] = await run("Handler.tilt(1) drawing [1, -299]");
  expect(high.failed_tests).toBeUndefined();

  const [{ checkSeed }] = getFinding("invariant_sampled").test.transactions;
  const [sampled] = await run(`Handler.deposit() checked with seed ${checkSeed}`);
  expect(sampled.failed_tests).toEqual(["invariant_sampled"]);
});

test("the corpus keeps the draws, so a campaign of one call finds the same", async () => {
  const config = { testLimit: 1, shrinkLimit: 0, corpusDir, coverageFormats: [] };
  const again = await runCampaign(project, { contract: "Suite" }, config);
  expect(again.findings()).toHaveLength(campaign.findings().length);
  expect(listDraws("invariant_closed", again)).toEqual(listDraws("invariant_closed"));
});
