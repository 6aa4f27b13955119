import { z } from "zod";
import { withPageLine } from "../../report/page-line.js";
import { renderStorage } from "../../report/storage.js";
import * as fields from "../fields.js";
import { defineTool } from "../tool.js";
import { entry } from "./verdict-fields.js";

const input = z.object({
  address: fields.address,
  contract: fields.contract
    .optional()
    .describe("Whose layout to use (Name or path/File.sol:Name), if the code is not recognised."),
  blockNumber: fields.block,
  rpc: fields.rpc,
  html: fields.html,
});

const output = z.object({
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

export type DumpInput = z.output<typeof input>;
export type DumpOutput = z.output<typeof output>;

export const dumpStorage = defineTool({
  name: "dump_storage",
  title: "Dump storage",
  group: "verify",
  effect: "none",
  description:
    "Lists all of a contract's storage by name, the entries of mappings too, with a proof that " +
    "nothing is left out. Works behind a proxy, and on any node that has eth_getProof. A slot " +
    "whose name cannot be found is listed by its hash. For up to 25,000 slots.",
  input,
  output,
  async run(audit, given, task) {
    const { runDump } = await import("./run-dump.js");
    return runDump(audit, given, task);
  },
  render: (result) => withPageLine(renderStorage(result, 200), result),
});
