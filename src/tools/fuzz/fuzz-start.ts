import { z } from "zod";
import { getCampaigns } from "../../actions/fuzz/get-campaigns.js";
import { waitFor } from "../../actions/fuzz/status.js";
import { fromFailure } from "../../primitives/errors.js";
import { defineTool } from "../tool.js";

/** Long enough to catch a mistyped name, and short enough to be at once. */
const EARLY_FAILURE_MS = 400;

export const fuzzStart = defineTool({
  name: "fuzz_start",
  title: "Start a fuzzing campaign",
  group: "fuzz",
  effect: "local",
  description:
    "Deploys a contract on a private engine and calls it in random sequences to break its tests. " +
    "It answers at once: then call fuzz_status with waitSeconds. By default the tests are public " +
    "functions named echidna_… that take nothing and return true while all is well; with config " +
    '{"testMode": "assertion"} they are the asserts in every function. The constructor takes no ' +
    "arguments, so write a harness that inherits from the contract or creates it, and pass that " +
    "as source. The default budget of 50,000 calls takes about a second: raise testLimit to " +
    "millions, with a timeout, before trusting a pass.",
  input: z.object({
    contract: z
      .string()
      .optional()
      .describe("Name or path/File.sol:Name. Default: the only one with properties."),
    path: z.string().optional().describe("The file that declares it."),
    source: z
      .string()
      .optional()
      .describe("Solidity source in place of path. It can import the project's files."),
    fromChain: z
      .boolean()
      .optional()
      .describe(
        "Start from a copy of the server's chain, and also call the contracts known there. " +
          "source can use them by address. Without source, contract may be a deployed one, by name or address.",
      ),
    config: z
      .union([z.looseObject({}), z.string()])
      .optional()
      .describe(
        "Echidna's settings, such as testMode, testLimit, timeout (seconds), seqLen, seed, " +
          "workers, sender, allContracts, filterFunctions, corpusDir and rpcUrl (a fork); or the path of a YAML file of them, or of a medusa.json, in the project.",
      ),
  }),
  output: z.object({ campaignId: z.string() }),

  async run(session, { config = {}, fromChain, ...choice }, task) {
    const { readSettings } = await import("../../actions/fuzz/settings.js");
    const [project, campaigns] = await Promise.all([session.project(), getCampaigns(session)]);
    const options = { project, choice, ...(await readSettings(project, config)) };
    const { onServersChain } = fromChain ? await import("../../actions/fuzz/from-chain.js") : {};
    const listed = campaigns.start((await onServersChain?.(session, options, task)) ?? options);
    const { campaign } = listed;
    await waitFor(campaign, () => campaign.report().tests.length > 0, EARLY_FAILURE_MS, {});
    if (!campaign.failure && !task.signal?.aborted) return { campaignId: listed.id };
    // Nobody will get its id.
    campaigns.forget(listed);
    await campaign.kill();
    throw campaign.failure ? fromFailure(campaign.failure) : task.signal?.reason;
  },
  render: ({ campaignId }) =>
    `Started ${campaignId}. Call fuzz_status with waitSeconds for its findings.`,
});
