import { renderStatus } from "../../report/campaign.js";
import { withPageLine } from "../../report/sections.js";
import { fuzzStatusInput, fuzzStatusOutput } from "../../schemas/fuzz/fuzz-status.js";
import { defineTool, lazy } from "../tool.js";

export const fuzzStatus = defineTool({
  name: "fuzz_status",
  title: "Watch a fuzzing campaign",
  group: "fuzz",
  effect: "none",
  description:
    "Reports on a campaign: each test's verdict, and for one that failed (status solved) the " +
    "shortest call sequence found, with the failing line. Also calls made, coverage, and warnings " +
    "about functions that never succeeded, which make a pass worth less. With waitSeconds it " +
    "waits for a finding that it has not yet reported, or for the end.",
  input: fuzzStatusInput,
  output: fuzzStatusOutput,
  run: lazy(async () => (await import("../../actions/fuzz/await-status.js")).awaitStatus),
  render: (output) => withPageLine(renderStatus(output), output),
});
