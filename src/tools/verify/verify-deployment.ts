import { z } from "zod";
import { withPageLine } from "../../report/page-line.js";
import { renderVerdict } from "../../report/verdict.js";
import type { Verdict } from "../../verify/verdict.js";
import * as fields from "../fields.js";
import { defineTool } from "../tool.js";
import { verdict } from "./verdict-fields.js";

const input = z.object({
  address: fields.address.optional(),
  contract: fields.contract
    .optional()
    .describe("What it should be (Name or path/File.sol:Name). For a proxy, the implementation."),
  storage: z
    .looseObject({})
    .optional()
    .describe(
      'Every value that is not zero, by path: {"owner": "0x…", "balances.0xAb…": "5"}. A struct ' +
        "or an array may be given whole. A key may also be a slot's number, or hashed:0x….",
    ),
  immutables: z
    .looseObject({})
    .optional()
    .describe("Values by name, a proxy's too. One that is left out makes the result partial."),
  libraries: z.looseObject({}).optional().describe("The addresses of linked libraries, by name."),
  constructorArgs: z
    .union([z.array(fields.value), z.string()])
    .optional()
    .describe("In order, or encoded as hex. The init code is then checked too."),
  creationTx: z.string().optional().describe("The creation's hash. Default: it is searched for."),
  proxy: z
    .string()
    .optional()
    .describe("The proxy's own contract if it is not recognised, or the hash of code you trust."),
  blockNumber: fields.block,
  partial: z
    .boolean()
    .optional()
    .describe(
      "Check only the asserted slots, for a contract with too many to list. Never verified.",
    ),
  file: z
    .string()
    .optional()
    .describe(
      "A verification file, in place of all the above but blockNumber. Needs --allow-scripts.",
    ),
  rpc: fields.rpc,
  html: fields.html,
});

export type VerifyInput = z.output<typeof input>;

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
  input,
  output: verdict.extend({
    verdicts: z.array(verdict).optional().describe("Of a file with several checks, each one's."),
    htmlPath: fields.htmlPath,
  }),
  async run(audit, given, task) {
    const { runVerification } = await import("./run-verification.js");
    return runVerification(audit, given, task);
  },
  render: (result) =>
    withPageLine(
      ((result.verdicts ?? [result]) as Verdict[]).map((one) => renderVerdict(one)).join("\n\n"),
      result,
    ),
});
