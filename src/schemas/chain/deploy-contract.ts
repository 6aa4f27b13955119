import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";
import { minedFields, sendingFields } from "./mined.js";

export const deployContractInput = z.object({
  contract: fields.contract
    .optional()
    .describe(
      "Name or path/File.sol:Name. With source, which of its contracts, if it has several.",
    ),
  source: z.string().optional().describe("Solidity to compile. It may import the project's files."),
  args: fields.args,
  libraries: z
    .record(z.string(), fields.address)
    .optional()
    .describe("By name, libraries that are on the chain already."),
  ...sendingFields,
});

export const deployContractOutput = z.object({
  contract: z.string().describe("path/File.sol:Name"),
  address: z.string().optional().describe("Absent when the constructor reverted."),
  libraries: z
    .array(
      z.object({
        contract: z.string(),
        address: z.string(),
        txHash: z.string().optional().describe("Absent when it was on the chain already."),
      }),
    )
    .optional(),
  ...minedFields,
});

export type DeployContractInput = z.output<typeof deployContractInput>;
export type DeployContractAction = Action<typeof deployContractInput, typeof deployContractOutput>;
