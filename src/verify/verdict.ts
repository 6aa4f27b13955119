import type { Address, Hex } from "../evm/types.js";
import type { DoubtKind } from "./doubt.js";
import type { Cell } from "./storage/cells.js";
import type { Entry } from "./storage/entries.js";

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
  unasserted: Entry[];
  checked: string[];
  unchecked: string[];
  notes: string[];
  /** For a page only: all that was seen of storage. */
  cells?: Cell[] | undefined;
};

export type Verdict = Findings & {
  /** True only if everything asserted holds and, unless `partial`, no other slot is in use. */
  verified: boolean;
  status: "verified" | "partial" | "mismatch" | DoubtKind;
  /** Why it is not verified. */
  reason?: string;
  partial: boolean;
  address: Address;
  contract?: string;
  chainId: string;
  blockNumber?: string;
  blockHash?: Hex;
};

export function withoutCells({ cells, ...verdict }: Verdict): Verdict {
  return verdict;
}
