import type { ForgeTestReport, TestResult, TestStatus } from "../forge-test/results.js";
import { count } from "../primitives/wording.js";
import { callTreeLines } from "./call-tree.js";
import { indented, noteLines, titled } from "./sections.js";
import { stackLine } from "./simulation.js";

const MARKS: Record<TestStatus, string> = {
  passed: "PASS ",
  failed: "FAIL ",
  skipped: "SKIP ",
  error: "ERROR",
};

function testLines(test: TestResult): string[] {
  const { status, reason, explanation, counterexample, runs, gasUsed } = test;
  const measure = runs === undefined ? gasUsed && `${gasUsed} gas` : count(runs, "run");
  const isMeasured = measure && (status === "passed" || runs !== undefined);
  const heading = `${MARKS[status]} ${test.signature}${isMeasured ? ` (${measure})` : ""}`;
  const details = [
    ...(explanation ? [explanation] : []),
    ...(counterexample ? [`Counterexample: ${counterexample.call}`] : []),
    ...titled("Logs", test.logs),
    ...titled("Stack, innermost first", (test.stack ?? []).map(stackLine)),
    ...titled("Calls", callTreeLines(test.callTrace ?? [])),
  ];
  return [reason ? `${heading}: ${reason}` : heading, ...indented(details, "      ")];
}

/** The results, under a heading for each contract. */
export function renderResults(tests: TestResult[]): string {
  const lines = tests.flatMap((test, index) => {
    const { path, contract } = test;
    const isFirst = tests[index - 1]?.contract !== contract || tests[index - 1]?.path !== path;
    const heading = isFirst ? [...(index > 0 ? [""] : []), `${path}:${contract}`] : [];
    return [...heading, ...indented(testLines(test))];
  });
  return lines.join("\n");
}

export function renderTally(report: ForgeTestReport): string {
  const { passed, failed, skipped, errors, seed, tests, notes } = report;
  const parts = [
    `${passed} passed`,
    `${failed} failed`,
    ...(skipped > 0 ? [`${skipped} skipped`] : []),
    ...(errors > 0 ? [`${errors} could not be run`] : []),
  ];
  const seeded = tests.some(({ runs }) => runs !== undefined) ? ` Seed: ${seed}.` : "";
  return [`${parts.join(", ")}.${seeded}`, ...noteLines(notes)].join("\n");
}
