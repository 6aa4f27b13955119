import { z } from "zod";
import { MAX_UNFILTERED } from "../../contract-tools/selection.js";
import * as fields from "../fields.js";

export const loadInput = z.object({
  address: fields.address,
  abi: z
    .union([z.array(z.union([z.looseObject({}), z.string()])), z.looseObject({}), z.string()])
    .optional()
    .describe(
      "JSON entries, signatures, an artifact, an explorer's reply, or the path of a file in the project that holds one.",
    ),
  contract: fields.contract
    .optional()
    .describe("A contract of the project, or one of several in abi: Name or path/File.sol:Name."),
  readOnly: z.boolean().optional().describe("Leave out the functions that change state."),
  prefix: z
    .string()
    .optional()
    .describe("Starts each tool's name; \"\" for bare names. Default: the contract's name."),
  filter: z
    .union([z.string(), z.array(z.string()).max(200)])
    .optional()
    .describe(
      `Only these functions: names, signatures or selectors. * is any text, and a leading ! leaves out. Required past ${MAX_UNFILTERED} functions.`,
    ),
  unload: z.boolean().optional().describe("Remove the address's tools, or those with prefix."),
  rpc: fields.rpc,
});

export const loadOutput = z.object({
  address: z.string(),
  unloaded: z.boolean().describe("Whether these tools were removed, not added."),
  standards: z.array(z.string()).describe("ERC-20, ERC-721, ERC-1155 or ERC-4626, by the ABI."),
  tools: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(["read", "write", "payable"]),
      signature: z.string(),
      guessed: z.boolean().optional().describe("Recovered from bytecode."),
    }),
  ),
  resources: z.array(z.string()).describe("The URIs of its events."),
  notes: fields.notes,
});

export type LoadInput = z.output<typeof loadInput>;
export type LoadOutput = z.output<typeof loadOutput>;
