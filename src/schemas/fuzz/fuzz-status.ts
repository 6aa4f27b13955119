import { z } from "zod";
import * as fields from "../fields.js";
import { campaignId, status } from "./campaign-status.js";

export const fuzzStatusInput = z.object({
  campaignId,
  waitSeconds: z.number().min(0).max(3600).optional().describe("The longest wait. Default: 0."),
  html: fields.html,
});

export const fuzzStatusOutput = status.extend({ htmlPath: fields.htmlPath });

export type FuzzStatusInput = z.output<typeof fuzzStatusInput>;
export type FuzzStatusOutput = z.output<typeof fuzzStatusOutput>;
