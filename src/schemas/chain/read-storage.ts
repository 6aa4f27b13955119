import { z } from "zod";
import * as fields from "../fields.js";
import type { Action } from "../tool.js";

const typed = {
  type: z.string(),
  value: z.unknown().describe("Integers are decimal strings; a struct is an object."),
};
const placement = {
  offset: z.number().describe("Where the value starts, in bytes from the slot's low end."),
  size: z.number().describe("How many bytes of the slot it takes."),
};

export const readStorageOutput = z.object({
  value: z.string().describe("The whole slot: 32 bytes in hex."),
  slot: z.string().describe("The slot read; for a larger variable, its first."),
  decoded: z
    .object(typed)
    .describe("By variable, the value in its true type. By slot, a guess from the bytes."),
  variable: z.string().optional(),
  text: z.string().optional().describe("The variable's value on one line, with enum names."),
  offset: placement.offset.optional(),
  size: placement.size.optional(),
  contract: z.string().optional().describe("Whose layout was used."),
  variables: z
    .array(z.object({ variable: z.string(), ...typed, text: z.string(), ...placement }))
    .optional()
    .describe("By slot: the variables in it, if the contract is known."),
  notes: fields.notes,
});

export const readStorageInput = z.object({
  address: fields.address,
  variable: z
    .string()
    .optional()
    .describe(
      "A path: owner, balances.0xAb…, pools.3.fee or pools[3].fee, queue.length. " +
        "A whole struct or array can be read too.",
    ),
  slot: fields.amount.optional().describe('In place of variable: a slot, such as "0x0".'),
  contract: fields.layoutContract,
  blockTag: fields.block,
  rpc: fields.rpc,
});

export type ReadStorageOutput = z.output<typeof readStorageOutput>;
export type ReadStorageAction = Action<typeof readStorageInput, typeof readStorageOutput>;
