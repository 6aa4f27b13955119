import { z } from "zod";
import { waitUntilLive } from "../../actions/fuzz/get-campaigns.js";
import { sanitize } from "../../primitives/sanitize.js";
import { campaignId } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

export const reloadCorpus = defineTool({
  name: "reload_corpus",
  title: "Read a campaign's corpus again",
  group: "fuzz",
  effect: "local",
  description:
    "Has a running campaign replay the sequences that others have written to its corpusDir since it started.",
  input: z.object({ campaignId }),
  output: z.object({
    added: z.number(),
    total: z.number(),
    directory: z.string(),
    note: z.string().optional().describe("The files that were skipped."),
  }),

  async run(session, { campaignId }, task) {
    const { live } = await waitUntilLive(session, campaignId, task);
    const { note, ...counts } = await live.reload(task);
    const directory = sanitize(live.target.config.corpusDir ?? "", 2000);
    return { ...counts, directory, ...(note && { note }) };
  },
  render: ({ added, total, directory, note }) =>
    `Added ${added} of ${total} transaction sequences from ${directory}.${note ? ` ${note}` : ""}`,
});
