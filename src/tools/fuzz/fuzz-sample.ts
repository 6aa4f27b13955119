import { z } from "zod";
import { waitUntilLive } from "../../actions/fuzz/get-campaigns.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { campaignId, workers } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

export const fuzzSample = defineTool({
  name: "fuzz_sample",
  title: "Record what a function does",
  group: "fuzz",
  effect: "local",
  description:
    "Records one more function while the campaign runs: its calls, its reverts with the latest " +
    "reasons, and the range of what it returns. The results are under samples in the status.",
  input: z.object({
    function: z.string().trim().min(1).describe("A name or a signature; or off, to stop them all."),
    campaignId,
  }),
  output: z.object({ function: z.string().nullable(), workers }),

  async run(session, { function: name, campaignId }, task) {
    const { live } = await waitUntilLive(session, campaignId, task);
    const sampled = live.sample(name.toLowerCase() === "off" ? undefined : name);
    return { function: sampled ? sanitize(sampled.signature, 2000) : null, workers: live.workers };
  },
  render: ({ function: signature, workers }) =>
    `${signature ? `Sampling ${signature}` : "Stopped sampling"} on ${count(workers, "worker")}.`,
});
