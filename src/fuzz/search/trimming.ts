import type { Call } from "../calls/call.js";
import type { Entry } from "./corpus.js";
import { removeRuns } from "./removal.js";
import type { Probed, Runner } from "./runner.js";

const MOST_CALLS = 2000;

/** What the last call of an entry has to keep doing. */
function behaviour({ succeeded, comparisons }: Probed, { merit, key }: Entry): string {
  const facts: unknown[] = [succeeded];
  for (let index = 0; index < comparisons.length; index++) {
    const site = comparisons.site(index);
    const difference = comparisons.difference(index);
    const isExact = site === key && merit !== "coverage";
    const sign =
      comparisons.isEquality(index) || difference > 0n
        ? Number(difference !== 0n)
        : -Number(difference !== 0n);
    facts.push(site, isExact ? difference : sign);
  }
  return facts.join();
}

/** Drops the calls that an entry's last one does not need, which leaves room to go on from it. */
export function trim(entry: Entry, runner: Runner): void {
  const lastCall = runner.executed + MOST_CALLS;
  const run = (calls: readonly Call[]): string => {
    runner.restart();
    for (const call of calls.slice(0, -1)) runner.step(call);
    return behaviour(runner.probe(calls.at(-1) as Call), entry);
  };
  runner.uncounted(() => {
    const wanted = run(entry.calls);
    const accept = (calls: Call[]): Call[] | undefined =>
      runner.executed < lastCall && run(calls) === wanted ? calls : undefined;
    entry.calls = removeRuns(entry.calls, accept, 1);
  });
}
