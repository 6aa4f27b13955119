import { z } from "zod";
import * as fields from "../fields.js";
import { verdict } from "./verdict.js";

export const verifyInput = z.object({
  address: fields.address.optional(),
  contract: fields.contract
    .optional()
    .describe("What it should be (Name or path/File.sol:Name). For a proxy, the implementation."),
  storage: z
    .looseObject({})
    .optional()
    .describe(
      'Every value that is not zero, by path: {"owner": "0x…", "balances.0xAb…": "5"}. A struct ' +
        "or an array may be given whole. A key may also be a slot's number, or hashed:0x….",
    ),
  immutables: z
    .looseObject({})
    .optional()
    .describe("Values by name, a proxy's too. One that is left out makes the result partial."),
  libraries: z.looseObject({}).optional().describe("The addresses of linked libraries, by name."),
  constructorArgs: z
    .union([z.array(fields.value), z.string()])
    .optional()
    .describe("In order, or encoded as hex. The init code is then checked too."),
  creationTx: z.string().optional().describe("The creation's hash. Default: it is searched for."),
  proxy: z
    .string()
    .optional()
    .describe("The proxy's own contract if it is not recognised, or the hash of code you trust."),
  blockNumber: fields.block,
  partial: z
    .boolean()
    .optional()
    .describe(
      "Check only the asserted slots, for a contract with too many to list. Never verified.",
    ),
  file: z
    .string()
    .optional()
    .describe(
      "A verification file, in place of all the above but blockNumber. Needs --allow-scripts.",
    ),
  rpc: fields.rpc,
  html: fields.html,
});

export const verifyOutput = verdict.extend({
  verdicts: z.array(verdict).optional().describe("Of a file with several checks, each one's."),
  htmlPath: fields.htmlPath,
});

export type VerifyInput = z.output<typeof verifyInput>;
