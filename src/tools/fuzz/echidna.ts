// Echidna's nine tools: ours, under its names, on the one campaign that `cupel fuzz` runs.
import { z } from "zod";
import { defineTool, type Tool } from "../tool.js";
import { clearFuzzPriorities } from "./clear-fuzz-priorities.js";
import { dumpLcov } from "./dump-lcov.js";
import { executeSequence } from "./execute-sequence.js";
import { fuzzSample } from "./fuzz-sample.js";
import { fuzzTarget } from "./fuzz-target.js";
import { injectFuzzTransactions } from "./inject-fuzz-transactions.js";
import { deployed } from "./live.js";
import { reloadCorpus } from "./reload-corpus.js";
import { showCoverage } from "./show-coverage.js";
import { statusOf } from "./status.js";
import { ECHIDNA_STATUS, FIRST_CAMPAIGN, status as wholeStatus } from "./status-fields.js";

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

  async run(audit, _input, task) {
    // Echidna serves only once it has deployed, so its clients never see a campaign without tests.
    await deployed(audit, FIRST_CAMPAIGN, task);
    return briefStatus.parse(statusOf((await audit.campaigns()).find(FIRST_CAMPAIGN)));
  },
  render: (answer) => JSON.stringify(answer),
});

function bound(tool: Tool, name = tool.name): Tool {
  return {
    ...tool,
    name,
    input: tool.input.omit({ campaignId: true }),
    run: (audit, input, task) => tool.run(audit, { ...input, campaignId: FIRST_CAMPAIGN }, task),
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
