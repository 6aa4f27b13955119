import { z } from "zod";
import * as fields from "../fields.js";
import { entry } from "./verdict.js";

export const dumpInput = z.object({
  address: fields.address,
  contract: fields.layoutContract,
  blockNumber: fields.block,
  rpc: fields.rpc,
  html: fields.html,
});

export const dumpOutput = z.object({
  entries: z.array(entry).describe("One for each variable in a slot that is not zero."),
  complete: z
    .boolean()
    .describe("True only if the entries hash to the storage root, proved against the state root."),
  reason: z.string().optional().describe("Why it is not complete."),
  slots: z.number().describe("How many slots the entries are in."),
  address: z.string(),
  contract: z.string().optional().describe("Whose layout was used."),
  implementation: z.string().optional().describe("Of a proxy."),
  blockNumber: z.string(),
  blockHash: z.string().optional(),
  storageRoot: z.string().optional(),
  unchecked: z.array(z.string()),
  notes: z.array(z.string()),
  htmlPath: fields.htmlPath,
});

export type DumpInput = z.output<typeof dumpInput>;
export type DumpOutput = z.output<typeof dumpOutput>;
