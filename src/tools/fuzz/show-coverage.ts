import { showCoverageInput, showCoverageOutput } from "../../schemas/fuzz/show-coverage.js";
import { defineTool, lazy } from "../tool.js";

export const showCoverage = defineTool({
  name: "show_coverage",
  title: "Show a campaign's coverage",
  group: "fuzz",
  effect: "none",
  description:
    "The file of one contract, with each line marked by how the calls that ran it ended: " +
    "* success, r revert, o out of gas, e another error. A line without a mark never ran.",
  input: showCoverageInput,
  output: showCoverageOutput,
  run: lazy(async () => (await import("../../actions/fuzz/show-coverage.js")).annotateCoverage),
  // No line of the source can close the fence, since each starts with its number.
  render: ({ text }) => `\`\`\`\n${text}\`\`\``,
});
