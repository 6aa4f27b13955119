import { withPageLine } from "../../report/page-line.js";
import { renderStorage } from "../../report/storage.js";
import type { DumpOutput } from "../../schemas/dump-storage.js";
import { dumpInput, dumpOutput } from "../../schemas/dump-storage.js";
import { defineTool } from "../tool.js";

/** Clients take 10 MiB in one message. */
const MAX_BYTES = 8 * 1024 * 1024;

export const dumpStorage = defineTool({
  name: "dump_storage",
  title: "Dump storage",
  group: "verify",
  effect: "none",
  description:
    "Lists all of a contract's storage by name, the entries of mappings too, with a proof that " +
    "nothing is left out. Works behind a proxy, and on any node that has eth_getProof. A slot " +
    "whose name cannot be found is listed by its hash. A result holds about 20,000 entries.",
  input: dumpInput,
  output: dumpOutput,
  async run(session, given, task) {
    const { runDump } = await import("../../actions/verify/dump-storage.js");
    return fitted(await runDump(session, given, task));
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
