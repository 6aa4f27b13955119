import { z } from "zod";
import { waitUntilLive } from "../../actions/fuzz/get-campaigns.js";
import { count } from "../../primitives/wording.js";
import { campaignId, workers } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

export const clearFuzzPriorities = defineTool({
  name: "clear_fuzz_priorities",
  title: "Forget the injected sequences",
  group: "fuzz",
  effect: "local",
  description:
    "Forgets every sequence given to inject_fuzz_transactions. What they covered stays in the corpus.",
  input: z.object({ campaignId }),
  output: z.object({ workers }),

  async run(session, { campaignId }, task) {
    const { live } = await waitUntilLive(session, campaignId, task);
    live.clear();
    return { workers: live.workers };
  },
  render: ({ workers }) => `Cleared injected sequences on ${count(workers, "worker")}.`,
});
