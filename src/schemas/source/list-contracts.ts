import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const listContractsInput = z.object({
  query: z.string().optional().describe("Only those whose name or path holds this, in any case."),
  dependencies: z
    .boolean()
    .optional()
    .describe("True also lists the dependencies, imported files first."),
});

export const listContractsOutput = z.object({
  contracts: z.array(
    z.object({
      name: z.string(),
      path: z.string(),
      kind: fields.contractKind,
      address: z.string().optional().describe("Its latest deployment that is on the chain now."),
    }),
  ),
  notes: fields.notes,
});

export type ListContractsAction = Action<typeof listContractsInput, typeof listContractsOutput>;
