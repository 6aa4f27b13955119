import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { Evm } from "../../src/evm/evm.js";
import type { Hardfork } from "../../src/evm/types.js";
import { TIERS } from "./engine.js";
import { startReference } from "./reference.js";
import {
  gasShare,
  load,
  outcomeOf,
  play,
  type Scenario,
  scenariosOf,
  starved,
} from "./scenario.js";

const evm = new Evm({ hardfork: "osaka" });

describe("random programs", () => {
  // Berlin is left to the state tests: there Anvil gives London's refunds.
  test.each<[Hardfork, number]>([
    ["osaka", 60],
    ["cancun", 15],
    ["shanghai", 15],
    ["london", 15],
  ])(
    "end as on Anvil under %s, in both tiers, with ample and with tight gas",
    async (hardfork, numRuns) => {
      const anvil = await startReference(hardfork);
      onTestFinished(anvil.stop);
      const compare = (scenario: Scenario) =>
        anvil.mine(scenario, async (hash, block) => {
          const expected = await anvil.outcomeOf(hash);
          for (const tier of TIERS) {
            load(evm, { hardfork, tier }, scenario.state, block);
            expect(outcomeOf(evm, play(evm, scenario)), tier).toEqual(expected);
          }
          return expected.gasUsed;
        });
      const property = fc.asyncProperty(
        scenariosOf(hardfork),
        gasShare,
        async (scenario, share) => {
          await compare(starved(scenario, await compare(scenario), share));
        },
      );
      await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
    },
  );

  test("end alike in both tiers, and mostly run to their end", () => {
    const numRuns = 600;
    let successes = 0;
    const property = fc.property(scenariosOf("osaka"), gasShare, (scenario, share) => {
      const [interpreted, translated] = TIERS.map((tier) => {
        load(evm, { hardfork: "osaka", tier }, scenario.state, { gasLimit: 30_000_000n });
        const start = evm.checkpoint();
        const ample = outcomeOf(evm, play(evm, scenario));
        const again = outcomeOf(evm, play(evm, scenario));
        evm.restore(start);
        const tight = outcomeOf(evm, play(evm, starved(scenario, ample.gasUsed, share)));
        return { ample, again, tight };
      });
      expect(translated).toEqual(interpreted);
      if (interpreted?.ample.verdict === "success") successes++;
    });
    fc.assert(property, { seed: 2, numRuns });
    expect(successes).toBeGreaterThan(numRuns / 2);
  });
});
