import type { CorpusEntry } from "../corpus/corpus.js";
import type { Call } from "../generation/call.js";
import { removeRuns } from "../shrink/removal.js";
import type { CallRunner, ProbedCall } from "./runner.js";

/** Whether a run of an entry's last call does what the entry is kept for, as the original did. */
function isAsGood(
  run: ProbedCall,
  original: ProbedCall,
  { keepReason, key }: CorpusEntry,
): boolean {
  const [mine, theirs] = [run.comparisons, original.comparisons];
  if (run.succeeded !== original.succeeded || mine.length !== theirs.length) return false;
  for (let index = 0; index < mine.length; index++) {
    if (mine.site(index) !== theirs.site(index) || mine.result(index) !== theirs.result(index))
      return false;
    const isExact = mine.site(index) === key && keepReason !== "coverage";
    if (isExact && mine.difference(index) !== theirs.difference(index)) return false;
  }
  return true;
}

/** Drops the calls that an entry's last one does not need, which leaves room to go on from it. */
export function trim(entry: CorpusEntry, runner: CallRunner, mostCalls: number): void {
  const lastCall = runner.executed + mostCalls;
  const run = (calls: readonly Call[]): ProbedCall => {
    runner.restart();
    for (const call of calls.slice(0, -1)) runner.step(call);
    return runner.probe(calls.at(-1) as Call);
  };
  runner.uncounted(() => {
    const original = run(entry.calls);
    const accept = (calls: Call[]): Call[] | undefined =>
      runner.executed < lastCall && isAsGood(run(calls), original, entry) ? calls : undefined;
    entry.calls = removeRuns(entry.calls, accept, 1);
  });
}
