// What the search finds within a given number of calls, on several seeds.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { prepareTarget } from "../../src/fuzz/campaign/find-target.js";
import { loadConfig } from "../../src/fuzz/config/load.js";
import { Search } from "../../src/fuzz/search/search.js";
import { deployTarget } from "../../src/fuzz/targets/deploy-target.js";
import { Harness } from "../../src/fuzz/targets/harness.js";
import { openProject } from "../../src/project/project.js";
import { copyFixtures } from "../support/fixtures.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";

const SEEDS = [1, 2, 3, 4, 5];
const root = copyFixtures(scratch(), "fuzz/search");
let project: Awaited<ReturnType<typeof openProject>>;

beforeAll(async () => {
  vi.stubEnv("CUPEL_HOME", CUPEL_HOME);
  project = await openProject(root);
});
afterAll(() => project.close());

/** For each seed, a search that has run until a test failed or the calls were made. */
async function searchEach(contract: string, testMode: string, calls: number, seeds = SEEDS) {
  const { config } = loadConfig({ root, given: { testMode } });
  const target = await prepareTarget(project, { contract }, config, {});
  return seeds.map((seed) => {
    const harness = new Harness(target, deployTarget(target));
    const search = new Search(harness, { seed, stream: 0, limit: 2 * calls }, () => {});
    search.runner.judge();
    while (search.runner.falsified.size === 0 && search.counter.steps < calls) {
      search.round();
      search.takeDiscoveries();
    }
    return { harness, search };
  });
}

test.each([
  ["InVariable", 10_000],
  ["InMapping", 10_000],
  ["InStruct", 30_000],
])("a value that passes through the state is found: %s", async (contract, calls) => {
  const runs = await searchEach(contract, "assertion", calls);
  expect(runs.map(({ search }) => search.runner.falsified.size)).toEqual(SEEDS.map(() => 1));
});

test("an empty fallback gets few of the calls", async () => {
  for (const { harness, search } of await searchEach("EmptyFallback", "property", 20_000, [1])) {
    const { calls, targetFunctions } = search.counter.counts();
    const index = harness.targetFunctions.findIndex(({ name }) => name === "fallback");
    expect(targetFunctions[index]?.calls).toBeLessThan(calls / 5);
  }
});

test("optimization climbs to within a tenth of the most that can be had", async () => {
  // deposit(1), donate(half), victimDeposits(half), redeem(1) takes all of the victim's deposit.
  const most = 500_000n * 10n ** 18n;
  for (const { search } of await searchEach("DonatedVault", "optimization", 100_000, [1, 2]))
    expect(search.runner.optima.get(0)?.value).toBeGreaterThan((most * 9n) / 10n);
});
