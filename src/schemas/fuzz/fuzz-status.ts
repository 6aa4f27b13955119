import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";
import { campaignId, status } from "./campaign-status.js";

export const fuzzStatusInput = z.object({
  campaignId,
  waitSeconds: z.number().min(0).max(3600).optional().describe("The longest wait. Default: 0."),
  html: fields.html,
});

export const fuzzStatusOutput = status.extend({ htmlPath: fields.htmlPath });

export type FuzzStatusAction = Action<typeof fuzzStatusInput, typeof fuzzStatusOutput>;
