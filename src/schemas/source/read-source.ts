import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

const lineNumber = z.number().int().min(1).optional();

export const readSourceInput = z.object({
  path: z
    .string()
    .optional()
    .describe('From the source folder ("libraries/Pool.sol"), else from the project. No "..".'),
  startLine: lineNumber.describe("The first line to give, from 1."),
  endLine: lineNumber.describe("The last line to give."),
  address: fields.address
    .optional()
    .describe("A deployed contract. path then picks one of its files; the default is its own."),
  rpc: fields.rpc,
});

export const readSourceOutput = z.object({
  content: z.string(),
  lines: z.number().describe("How many lines the whole file has."),
  path: z.string().describe("The absolute path; with address, the compiler's."),
  size: z.number().describe("The whole file's size in bytes."),
  lastModified: z.string().optional().describe("ISO 8601. Absent with address."),
  files: z.array(z.string()).optional().describe("With address: all its source files."),
  startLine: z.number(),
  endLine: z.number(),
  notes: fields.notes,
});

export type ReadSourceInput = z.output<typeof readSourceInput>;
export type ReadSourceAction = Action<typeof readSourceInput, typeof readSourceOutput>;
