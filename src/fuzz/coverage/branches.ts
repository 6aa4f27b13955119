import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { getLineNumber } from "../../project/bytecode/source-map.js";
import type { Build, Contract } from "../../project/types.js";
import { MappedCode } from "../blockers/mapped-code.js";

/** A jump that has run. The copies of one condition have one key. */
export type LineBranch = { key: string; path: string; line: number; isHalfTaken: boolean };

const mappedCodes = new WeakMap<Contract, MappedCode>();

export function listBranches(
  contract: Contract,
  sources: Build["sources"],
  ran: CodeCoverage["branches"],
): LineBranch[] {
  const mapped = mappedCodes.get(contract) ?? new MappedCode(contract, sources);
  mappedCodes.set(contract, mapped);
  return ran.flatMap(({ pc, hits }) => {
    const { file, condition } = mapped.decidedAt(pc) ?? {};
    const range = mapped.getPlace(pc)?.range;
    // The jumps of `&&` and `||` within a condition say nothing of how it came out.
    if (!file || !condition || range?.start !== condition.start) return [];
    const { path } = file;
    const line = getLineNumber(file, condition.start);
    return [{ key: `${path} ${condition.start}`, path, line, isHalfTaken: hits.includes(0) }];
  });
}
