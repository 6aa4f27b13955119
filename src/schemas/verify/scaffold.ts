import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

export const scaffoldInput = z.object({
  address: fields.address,
  contract: fields.contract
    .optional()
    .describe("What it is (Name or path/File.sol:Name), if the code is not recognised."),
  output: z
    .string()
    .optional()
    .describe("A new .ts file in the project to write. Default: the text is only returned."),
  blockNumber: fields.block,
  rpc: fields.rpc,
});

export const scaffoldOutput = z.object({
  source: z.string().describe("The file's text."),
  file: z.string().optional().describe("Where it was written."),
  contract: z.string(),
  blockNumber: z.string(),
  slots: z.number(),
  notes: z.array(z.string()),
});

export type ScaffoldAction = Action<typeof scaffoldInput, typeof scaffoldOutput>;
