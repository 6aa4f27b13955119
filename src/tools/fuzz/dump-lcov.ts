import { z } from "zod";
import { campaignId } from "../../schemas/fuzz/campaign-status.js";
import { defineTool, lazy } from "../tool.js";

export const dumpLcov = defineTool({
  name: "dump_lcov",
  title: "Write a campaign's coverage as LCOV",
  group: "fuzz",
  effect: "local",
  description:
    "Writes the line coverage so far to a new LCOV file: in the corpus's folder, or else among cupel's working files.",
  input: z.object({ campaignId }),
  output: z.object({ path: z.string() }),
  run: lazy(async () => (await import("../../actions/fuzz/save-lcov.js")).saveLcov),
  render: ({ path }) => `Wrote LCOV coverage to ${path}.`,
});
