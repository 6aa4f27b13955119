import { z } from "zod";
import { withPageLine } from "../../report/page-line.js";
import { renderStorage } from "../../report/storage.js";
import * as fields from "../fields.js";
import { defineTool } from "../tool.js";
import { entry } from "./verdict-fields.js";

/** Clients take 10 MiB in one message. */
const MAX_BYTES = 8 * 1024 * 1024;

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
    "whose name cannot be found is listed by its hash. A result holds about 20,000 entries.",
  input,
  output,
  async run(audit, given, task) {
    const { runDump } = await import("./run-dump.js");
    return fitted(await runDump(audit, given, task));
  },
  render: (result) => withPageLine(renderStorage(result, 200), result),
});

/** The listing as one result can hold it. */
export function fitted(listing: DumpOutput): DumpOutput {
  const entries: DumpOutput["entries"] = [];
  let bytes = 0;
  for (const one of listing.entries) {
    bytes += Buffer.byteLength(JSON.stringify(one));
    if (bytes > MAX_BYTES) break;
    entries.push(one);
  }
  if (entries.length === listing.entries.length) return listing;
  const cut = `Only the first ${entries.length} of ${listing.entries.length} entries fit in a result; cupel storage prints all.`;
  return {
    ...listing,
    entries,
    slots: new Set(entries.map(({ hashedSlot }) => hashedSlot)).size,
    complete: false,
    reason: listing.reason ? `${cut} ${listing.reason}` : cut,
  };
}
