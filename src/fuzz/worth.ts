// What a pass is worth: how each function fared, and where the campaign saw too little.
import type { CodeCoverage } from "../evm/coverage.js";
import { matchesCode } from "../solidity/match.js";
import { rangesOf } from "../solidity/source-map.js";
import { inert } from "../untrusted.js";
import { coveragePoints } from "./coverage.js";
import type { ActionName, Progress } from "./messages.js";
import type { Narrator } from "./narrator.js";
import type { FunctionReport } from "./report.js";
import type { Target } from "./target.js";

const THIN_COVERAGE = 0.2;
const MOST_NAMED = 10;

function commonest(reasons: string[]): string | undefined {
  const countOf = (reason: string): number => reasons.filter((other) => other === reason).length;
  return reasons.toSorted((a, b) => countOf(b) - countOf(a))[0];
}

export function functionReports(narrator: Narrator, progress: Progress[]): FunctionReport[] {
  return narrator.actions.map(({ contract, signature }, index) => {
    const counts = progress.flatMap(({ actions }) => actions[index] ?? []);
    const reason = commonest(
      counts
        .flatMap(({ failures }) => failures)
        .map(({ status, output }) => narrator.revertReason(status, output)),
    );
    return {
      contract: inert(contract),
      signature: inert(signature, 2000),
      calls: counts.reduce((sum, { calls }) => sum + calls, 0),
      reverts: counts.reduce((sum, { reverts }) => sum + reverts, 0),
      ...(reason && { commonestRevert: reason }),
    };
  });
}

function some(lines: string[], what: string): string[] {
  const more = lines.length - MOST_NAMED;
  return more > 0 ? [...lines.slice(0, MOST_NAMED), `${more} more functions ${what}.`] : lines;
}

function thinCoverage({ build: { contract } }: Target, coverage: CodeCoverage[]): string[] {
  const total = rangesOf(contract.runtime).size;
  const covered = Math.max(
    0,
    ...coverage
      .filter(({ code }) => matchesCode(contract, code))
      .map((code) => coveragePoints([code])),
  );
  if (covered >= THIN_COVERAGE * total) return [];
  return [
    `Only ${Math.floor((100 * covered) / total)}% of ${inert(contract.name)}'s instructions ran, so a pass says little.`,
  ];
}

export function doubts(
  target: Target,
  functions: FunctionReport[],
  coverage: CodeCoverage[],
  asserted: ActionName[],
): string[] {
  const neverSucceeded = functions
    .filter(({ calls, reverts }) => calls > 0 && reverts === calls)
    .map(
      ({ signature, calls, commonestRevert }) =>
        `${signature} never succeeded: all ${calls} calls reverted (${commonestRevert}).`,
    );
  const neverCalled = functions
    .filter(({ calls }) => calls === 0)
    .map(({ signature }) => `${signature} was never called.`);
  const asserts = asserted.map(
    ({ signature }) =>
      `An assert failed in ${inert(signature)}. Only the test mode assertion counts that as a failure.`,
  );
  return [
    ...(functions.length === 0
      ? ["There is no function to call that can change the state, so only time passed."]
      : []),
    ...some(neverSucceeded, "never succeeded"),
    ...some(neverCalled, "were never called"),
    ...some(asserts, "had an assert fail"),
    // Most of a Foundry suite's own code is forge-std and setUp, which no call reaches.
    ...(target.suite ? [] : thinCoverage(target, coverage)),
  ];
}
