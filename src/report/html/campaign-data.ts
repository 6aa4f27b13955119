// What the campaign page is given. The browser's code shares these types, so they import little.
import type { TracedFile, WholeTrace } from "../../debug/whole-trace.js";
import type { Blocker, Blockers } from "../../fuzz/blockers/blocker.js";
import type { CampaignReport } from "../../fuzz/campaign/report.js";
import type { TimelineData } from "../../fuzz/campaign/timeline.js";

/** Each line that has code, in order. */
export type FileHits = {
  lines: [line: number, hits: number, hasSucceeded: boolean][];
  halfTaken: number[];
};

/** `seen` is the operands in words, and `gain` what lies behind the branch. */
export type BlockerList = Omit<Blockers, "blockers"> & {
  blockers: (Blocker & { seen: string; gain: string })[];
  error?: string;
};

/** What changes while a campaign runs. */
export type PageProgress = {
  report: CampaignReport;
  /** Why it ended, or that it has not. */
  state: string;
  timeline: TimelineData;
  /** In the order of the files. */
  hits: FileHits[];
  mainFile: string | undefined;
  blockers: BlockerList | undefined;
};

/** What a finding opens into. `test` is a place in the report's tests. */
export type Evidence = {
  test: number;
  trace: WholeTrace;
  foundry: { fileName: string; source: string } | { error: string };
};

export type CampaignPage = { progress: PageProgress; files: TracedFile[]; evidence: Evidence[] };

export type LiveListing = { id: string; contract: string | null; running: boolean; failed: number };

/** What the live page is told each time that it asks. */
export type LiveUpdate = {
  campaigns: LiveListing[];
  chosen?: {
    id: string;
    /** Tells this campaign from one that had its id before the server was restarted. */
    run: string;
    /** A hash for each part. The page sends them back, and gets only the parts that changed. */
    versions: string[];
    parts: Partial<CampaignPage>;
  };
};
