import { z } from "zod";
import { stackEntry, traceNode } from "../simulation.js";
import type { Action } from "../tool.js";
import { campaignId } from "./campaign-status.js";
import { chainReplay } from "./chain-replay.js";

export const exportFindingInput = z.object({
  campaignId,
  test: z.string().optional().describe("Its name or signature. Default: the only one that failed."),
  replay: z
    .boolean()
    .optional()
    .describe("Put it on the server's chain, after a snapshot. This sets the chain's clock."),
});

export const exportFindingOutput = z.object({
  test: z.string(),
  explanation: z.string(),
  fileName: z.string().describe("For the project's test folder."),
  source: z.string(),
  stack: z.array(stackEntry).describe("Innermost first."),
  callTrace: z.array(traceNode).describe("Of the property, or else of the last call."),
  replay: chainReplay.optional(),
});

export type ExportFindingOutput = z.output<typeof exportFindingOutput>;
export type ExportFindingAction = Action<typeof exportFindingInput, typeof exportFindingOutput>;
