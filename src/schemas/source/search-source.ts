import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const searchSourceInput = z.object({
  query: z.string().max(1000).describe("Text to find within one line."),
  regex: z.boolean().optional().describe("True reads query as a JavaScript regular expression."),
  caseSensitive: z.boolean().optional().describe("True tells upper case from lower."),
  path: z.string().optional().describe('Only files whose path holds this, such as "libraries/".'),
  dependencies: z
    .boolean()
    .optional()
    .describe("True also searches the dependencies, imported files first."),
  limit: z.number().int().min(1).max(2000).optional().describe("The most matches; 100 by default."),
});

export const searchSourceOutput = z.object({
  matches: z.array(z.object({ path: z.string(), line: z.number(), text: z.string() })),
  total: z.number().describe("How many lines match, given or not."),
  notes: fields.notes,
});

export type SearchSourceAction = Action<typeof searchSourceInput, typeof searchSourceOutput>;
