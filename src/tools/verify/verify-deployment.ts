import { withPageLine } from "../../report/sections.js";
import { renderVerdict } from "../../report/verdict.js";
import { verifyInput, verifyOutput } from "../../schemas/verify/verify-deployment.js";
import type { Verdict } from "../../verify/verdict.js";
import { defineTool, lazy } from "../tool.js";

export const verifyDeployment = defineTool({
  name: "verify_deployment",
  title: "Verify a deployment",
  group: "verify",
  effect: "none",
  description:
    "Proves that a deployed contract has the code of the project's source, compiled here, and " +
    "exactly the storage that you assert: whatever else is stored, such as a role granted in " +
    "secret, is named in unasserted. Works behind a proxy and on a fork. Read unchecked for what " +
    "the verdict does not cover. dump_storage shows what is there.",
  input: verifyInput,
  output: verifyOutput,
  run: lazy(
    async () => (await import("../../actions/verify/verify-deployment.js")).runVerification,
  ),
  render: (result) =>
    withPageLine(
      ((result.verdicts ?? [result]) as Verdict[]).map((one) => renderVerdict(one)).join("\n\n"),
      result,
    ),
});
