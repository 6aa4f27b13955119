import { z } from "zod";
import { deployed } from "../../actions/fuzz/live-campaign.js";
import { campaignId } from "../../schemas/campaign-status.js";
import { defineTool } from "../tool.js";

export const dumpLcov = defineTool({
  name: "dump_lcov",
  title: "Write a campaign's coverage as LCOV",
  group: "fuzz",
  effect: "local",
  description:
    "Writes the line coverage so far to a new LCOV file: in the corpus's folder, or else among cupel's working files.",
  input: z.object({ campaignId }),
  output: z.object({ path: z.string() }),

  async run(session, { campaignId }, task) {
    const { campaign } = await deployed(session, campaignId, task);
    const { saveCoverage } = await import("../../fuzz/coverage/files.js");
    const { workingFolder } = await import("../../store/home.js");
    const { root } = await session.project();
    const { corpusDir, coverageDir } = campaign.config;
    const folder = corpusDir ?? coverageDir ?? (await workingFolder(root, "coverage"));
    const { paths } = await saveCoverage(campaign.lineCoverage(), {
      folder,
      root,
      formats: ["lcov"],
    });
    return { path: paths[0] as string };
  },
  render: ({ path }) => `Wrote LCOV coverage to ${path}.`,
});
