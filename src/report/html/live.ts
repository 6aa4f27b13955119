import type { CampaignPage } from "./campaign-data.js";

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
