import { z } from "zod";
import { INCONCLUSIVE_KINDS } from "../../verify/inconclusive.js";

export const entry = z.object({
  hashedSlot: z.string().describe("The slot's key in the storage trie."),
  slot: z.string().optional().describe("Absent if no preimage of the hash was found."),
  variable: z.string().optional().describe("Absent if no variable accounts for these bits."),
  type: z.string().optional(),
  value: z.unknown().describe("In the variable's type, with integers as strings; else the word."),
  text: z.string().describe("The value on one line."),
  word: z.string().describe("The whole slot."),
});

export const verdict = z.object({
  verified: z
    .boolean()
    .describe("True only if all of the code and storage were checked, and hold."),
  status: z.enum(["verified", "partial", "mismatch", ...INCONCLUSIVE_KINDS]),
  reason: z.string().optional().describe("Why it is not verified."),
  partial: z.boolean().describe("Whether code or storage was left out of the check."),
  address: z.string(),
  contract: z.string().optional(),
  implementation: z.string().optional().describe("Of a proxy."),
  chainId: z.string(),
  blockNumber: z.string().optional(),
  blockHash: z.string().optional(),
  blocksBehind: z.string().optional().describe("How many later blocks there are, if known."),
  storageRoot: z.string().optional(),
  codeMatch: z
    .enum(["exact", "metadata", "none"])
    .optional()
    .describe("metadata: the same instructions, compiled from other text."),
  mismatches: z.array(
    z.object({
      kind: z.enum(["storage", "code", "immutable", "library", "init-code"]),
      variable: z.string().optional(),
      slot: z.string().optional(),
      hashedSlot: z.string().optional(),
      offset: z.number().optional().describe("In code, the first byte that differs."),
      expected: z.string(),
      actual: z.string(),
    }),
  ),
  unasserted: z.array(entry).describe("What is in storage and in no assertion."),
  checked: z.array(z.string()),
  unchecked: z.array(z.string()),
  notes: z.array(z.string()),
});
