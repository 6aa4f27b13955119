import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { lineOf } from "../../project/bytecode/source-map.js";
import type { Build, Contract } from "../../project/types.js";
import { Chart } from "../blockers/mapped-code.js";

/** A jump that has run. The copies of one condition have one key. */
export type LineBranch = { key: string; path: string; line: number; isHalfTaken: boolean };

const charts = new WeakMap<Contract, Chart>();

export function branchesOf(
  contract: Contract,
  sources: Build["sources"],
  ran: CodeCoverage["branches"],
): LineBranch[] {
  const chart = charts.get(contract) ?? new Chart(contract, sources);
  charts.set(contract, chart);
  return ran.flatMap(({ pc, hits }) => {
    const { file, condition } = chart.decidedAt(pc) ?? {};
    const range = chart.placeOf(pc)?.range;
    // The jumps of `&&` and `||` within a condition say nothing of how it came out.
    if (!file || !condition || range?.start !== condition.start) return [];
    return [
      {
        key: `${file.path} ${condition.start}`,
        path: file.path,
        line: lineOf(file, condition.start),
        isHalfTaken: hits.includes(0),
      },
    ];
  });
}
