// Echidna's nine tools: ours, under its names, on the one campaign that `cupel fuzz` runs.

import { z } from "zod";
import { getCampaigns, waitUntilLive } from "../actions/fuzz/get-campaigns.js";
import { getCampaignStatus } from "../actions/fuzz/status.js";
import {
  ECHIDNA_STATUS,
  FIRST_CAMPAIGN,
  status as wholeStatus,
} from "../schemas/fuzz/campaign-status.js";
import type { Tool } from "../schemas/tool.js";
import { clearFuzzPriorities } from "../tools/fuzz/clear-fuzz-priorities.js";
import { dumpLcov } from "../tools/fuzz/dump-lcov.js";
import { executeSequence } from "../tools/fuzz/execute-sequence.js";
import { fuzzSample } from "../tools/fuzz/fuzz-sample.js";
import { fuzzTarget } from "../tools/fuzz/fuzz-target.js";
import { injectFuzzTransactions } from "../tools/fuzz/inject-fuzz-transactions.js";
import { reloadCorpus } from "../tools/fuzz/reload-corpus.js";
import { showCoverage } from "../tools/fuzz/show-coverage.js";
import { defineTool } from "../tools/tool.js";

const { running, calls, tests, injections } = wholeStatus.shape;
const briefStatus = z.object({ ...ECHIDNA_STATUS, running, calls, tests, injections });

const status = defineTool({
  name: "status",
  title: "Watch the campaign",
  group: "fuzz",
  effect: "none",
  description:
    "The campaign as JSON: its calls, coverage and corpus, each test's verdict, the time since " +
    "coverage last grew, what sample has recorded, and whether each injection has helped.",
  input: z.object({}),
  output: briefStatus,

  async run(session, _input, task) {
    // Echidna serves only once it has deployed, so its clients never see a campaign without tests.
    await waitUntilLive(session, FIRST_CAMPAIGN, task);
    return briefStatus.parse(getCampaignStatus((await getCampaigns(session)).find(FIRST_CAMPAIGN)));
  },
  render: (answer) => JSON.stringify(answer),
});

function bound(tool: Tool, name = tool.name): Tool {
  return {
    ...tool,
    name,
    input: tool.input.omit({ campaignId: true }),
    run: (session, input, task) =>
      tool.run(session, { ...input, campaignId: FIRST_CAMPAIGN }, task),
  };
}

export const ECHIDNA_TOOLS: Tool[] = [
  status,
  bound(fuzzTarget, "target"),
  bound(reloadCorpus),
  bound(dumpLcov),
  bound(showCoverage),
  bound(injectFuzzTransactions),
  bound(clearFuzzPriorities),
  bound(executeSequence),
  bound(fuzzSample, "sample"),
];
