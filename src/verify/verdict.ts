import type { Address, Hex } from "../primitives/bytes.js";
import type { InconclusiveKind } from "./inconclusive.js";
import type { Cell } from "./storage/cells.js";
import type { StorageEntry } from "./storage/entries.js";

export type CodeMatch = "exact" | "metadata" | "none";

export type Mismatch = {
  kind: "storage" | "code" | "immutable" | "library" | "init-code";
  /** The variable's path, or the name of the immutable, the library or the code. */
  variable?: string;
  slot?: Hex;
  hashedSlot?: Hex;
  /** In code, the first byte that differs. `expected` and `actual` start there. */
  offset?: number;
  expected: string;
  actual: string;
};

/** What the checks have found so far. */
export type Findings = {
  codeMatch?: CodeMatch;
  implementation?: Address;
  storageRoot?: Hex;
  mismatches: Mismatch[];
  unasserted: StorageEntry[];
  checked: string[];
  unchecked: string[];
  /** What is unchecked and keeps the check from being whole. */
  omitted: string[];
  notes: string[];
  /** For a page only: all that was seen of storage. */
  cells?: Cell[] | undefined;
};

export type Verdict = Omit<Findings, "omitted"> & {
  /** True only if all of the code and all of the storage were checked, and hold. */
  verified: boolean;
  status: "verified" | "partial" | "mismatch" | InconclusiveKind;
  /** Why it is not verified. */
  reason?: string;
  /** Whether code or storage was left out of the check. `unchecked` says which. */
  partial: boolean;
  address: Address;
  contract?: string;
  chainId: string;
  blockNumber?: string;
  blockHash?: Hex;
  /** How many blocks the node has after that one. Absent if it was not asked, or did not say. */
  blocksBehind?: string;
};

export function withoutCells({ cells, ...verdict }: Verdict): Verdict {
  return verdict;
}

/** Of several pieces of code, the worst match counts. */
export function noteCodeMatch(findings: Findings, match: CodeMatch): void {
  if (findings.codeMatch !== "none" && match !== "exact") findings.codeMatch = match;
  findings.codeMatch ??= match;
}

/** These say that the node could not serve the job, and nothing about the deployment. */
const NOT_DONE: Verdict["status"][] = [
  "no-proofs",
  "other-trie",
  "other-header",
  "too-large",
  "incomplete",
  "unmined",
];

export function decideOutcome({ status }: Verdict): "verified" | "partial" | "notDone" | "finding" {
  if (status === "verified" || status === "partial") return status;
  return NOT_DONE.includes(status) ? "notDone" : "finding";
}
