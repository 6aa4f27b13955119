import type { DumpOutput } from "../../schemas/verify/dump-storage.js";
import type { Cell } from "../../verify/storage/cells.js";
import type { Verdict } from "../../verify/verdict.js";
import type { HtmlPage } from "./document.js";

export type StoragePage = Omit<DumpOutput, "entries"> & { cells: Cell[] };

/** A verdict, or why a verification file gave none. */
export type PageCheck = { verdict: Verdict; file?: string } | { error: string; file: string };
export type VerificationPage = { checks: PageCheck[] };

export function storagePage(listing: DumpOutput, cells: Cell[]): HtmlPage {
  const { entries, ...facts } = listing;
  const data: StoragePage = { ...facts, cells };
  return { kind: "storage", title: `Storage of ${listing.contract ?? listing.address}`, data };
}

export function verificationPage(checks: PageCheck[]): HtmlPage {
  const [first] = checks;
  const only = checks.length === 1 && first && "verdict" in first ? first.verdict : undefined;
  const title = only ? `Verification of ${only.contract ?? only.address}` : "Verification";
  const data: VerificationPage = { checks };
  return { kind: "verification", title, data };
}
