import { z } from "zod";

export const contractKind = z.enum(["contract", "abstract", "interface", "library"]);

// Input fields check only the JSON type. A tool passes each to its parser in `abi/values.ts`,
// which words the error. No field is recursive or a tuple, since strict clients refuse those.

export const address = z.string().describe("An address: 0x and 40 hex digits.");

export const textOrNumber = z.union([z.string(), z.number()]);

export const amount = textOrNumber.describe(
  'An integer: "1000", "0x3e8", "1e18" or "1.5 ether". Past 2^53 it must be a string.',
);

export const bytes = z.string().describe("Bytes in hex, starting with 0x.");

export const rpc = z.string().optional().describe("A node's URL. Default: the server's own chain.");

export const block = textOrNumber
  .optional()
  .describe(
    'A block number or hash, or "latest" (default), "earliest", "pending", "safe" or "finalized".',
  );

export const contract = z
  .string()
  .describe("A contract of the project: Name or path/File.sol:Name.");

export const layoutContract = contract
  .optional()
  .describe("Whose layout to use (Name or path/File.sol:Name), if the code is not recognised.");

/** A value of any Solidity type. What is inside a list or an object is left to the parser. */
export const value = z.union([
  z.string(),
  z.number(),
  z.boolean(),
  z.array(z.unknown()),
  z.looseObject({}),
]);

export const args = z
  .array(value)
  .optional()
  .describe(
    'The arguments in order. Integers as "1000", "1e18" or "1.5 ether" (past 2^53, strings); ' +
      "bytes in hex; a tuple as an array or an object by field name.",
  );

const functionName = z
  .string()
  .optional()
  .describe(
    'In place of data: a function\'s name, or its signature, such as "transfer(address,uint256)" ' +
      'or "balanceOf(address) returns (uint256)". A signature needs no ABI.',
  );

export const abi = z
  .union([z.array(z.union([z.looseObject({}), z.string()])), z.string()])
  .optional()
  .describe(
    "An ABI: JSON entries, or lines such as " +
      '"function total() view returns (uint256)". Not needed for the project\'s contracts.',
  );

/** The fields that say what to call, which `prepareCall` turns into calldata. */
export const call = {
  data: bytes.optional().describe("Calldata in hex. Or give function and args."),
  function: functionName,
  args,
  abi,
  contract: contract
    .optional()
    .describe("Whose ABI to use (Name or path/File.sol:Name), if the code is not recognised."),
};

export const html = z
  .boolean()
  .optional()
  .describe("Also write this as a page for a person to read, under .cupel/, and give its path.");

// Output fields.

export const htmlPath = z.string().optional().describe("The page that html asked for.");

const decodedEvent = z.object({
  eventName: z.string(),
  signature: z.string(),
  args: z
    .record(z.string(), z.unknown())
    .describe("In declared order. An unnamed argument is argN, counted from 0."),
  hashed: z
    .array(z.string())
    .optional()
    .describe("Indexed arguments of which the log holds only the hash."),
  text: z.string().describe("The event on one line."),
});

export const logField = z.object({
  address: z.string(),
  topics: z.array(z.string()),
  data: z.string(),
  decoded: decodedEvent.optional(),
});

export const notes = z.array(z.string()).optional().describe("What to know about this answer.");
