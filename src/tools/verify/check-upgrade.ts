import { z } from "zod";
import { noteLines } from "../../report/sections.js";
import { HAZARDS } from "../../verify/upgrade/hazard.js";
import { count } from "../../wording.js";
import * as fields from "../fields.js";
import { defineTool } from "../tool.js";

const FORMS = "Name or path/File.sol:Name, the path of a .json artifact, or an address";

const input = z.object({
  old: z.string().describe(`The present version: ${FORMS}. A proxy stands for its implementation.`),
  new: z.string().describe(`The next version: ${FORMS}.`),
  allowRenames: z.boolean().optional().describe("Accept a variable that only changes its name."),
  rpc: fields.rpc,
});

const output = z.object({
  safe: z.boolean(),
  old: z.string(),
  new: z.string(),
  findings: z.array(z.object({ kind: z.enum(HAZARDS), variable: z.string(), message: z.string() })),
  conditions: z.array(z.string()).describe("It is safe only if the upgrade meets these."),
  sourceDiff: z.string().optional().describe("If either version is an address."),
  unchecked: z.array(z.string()),
  notes: z.array(z.string()),
});

export type UpgradeInput = z.output<typeof input>;
export type UpgradeOutput = z.output<typeof output>;

export const checkUpgrade = defineTool({
  name: "check_upgrade",
  title: "Check an upgrade",
  group: "verify",
  effect: "none",
  description:
    "Compares the storage layouts of two versions of a contract: variables that move, change " +
    "type, are removed or collide, in gaps and ERC-7201 namespaces too. It also tries the " +
    "initializers as a stranger, on the proxy if old is one. For an address it shows the source diff.",
  input,
  output,
  async run(audit, given, task) {
    const { runUpgradeCheck } = await import("./run-upgrade-check.js");
    return runUpgradeCheck(audit, given, task, (await audit.project()).root);
  },
  render: (result) =>
    [
      `${headlineOf(result)}: from ${result.old} to ${result.new}`,
      ...result.findings.map(({ kind, message }) => `  ${kind}: ${message}`),
      ...result.conditions.map((line) => `  condition: ${line}`),
      ...result.unchecked.map((line) => `Unchecked: ${line}`),
      ...noteLines(result.notes),
      ...(result.sourceDiff === undefined
        ? []
        : ["", result.sourceDiff || "The sources are the same."]),
    ].join("\n"),
});

function headlineOf({ safe, conditions }: UpgradeOutput): string {
  if (!safe) return "NOT SAFE";
  return conditions.length > 0
    ? `SAFE ONLY ON ${count(conditions.length, "condition").toUpperCase()}`
    : "SAFE";
}
