import { z } from "zod";
import type { Action } from "../tool.js";
import { campaignId } from "./campaign-status.js";

export const showCoverageInput = z.object({
  contract: z.string().trim().min(1).describe("Name or path/File.sol:Name."),
  campaignId,
});

export const showCoverageOutput = z.object({
  path: z.string(),
  text: z.string(),
  linesWithCode: z.number(),
  unreached: z.array(z.number()).describe("The lines with code that never ran."),
});

export type ShowCoverageAction = Action<typeof showCoverageInput, typeof showCoverageOutput>;
