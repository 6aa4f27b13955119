import { z } from "zod";
import { HAZARDS } from "../../upgrade/hazard.js";
import * as fields from "../fields.js";

const FORMS = "Name or path/File.sol:Name, the path of a .json artifact, or an address";

export const upgradeInput = z.object({
  old: z.string().describe(`The present version: ${FORMS}. A proxy stands for its implementation.`),
  new: z.string().describe(`The next version: ${FORMS}.`),
  allowRenames: z.boolean().optional().describe("Accept a variable that only changes its name."),
  rpc: fields.rpc,
});

export const upgradeOutput = z.object({
  safe: z.boolean(),
  old: z.string(),
  new: z.string(),
  findings: z.array(z.object({ kind: z.enum(HAZARDS), variable: z.string(), message: z.string() })),
  conditions: z.array(z.string()).describe("It is safe only if the upgrade meets these."),
  sourceDiff: z.string().optional().describe("If either version is an address."),
  unchecked: z.array(z.string()),
  notes: z.array(z.string()),
});
