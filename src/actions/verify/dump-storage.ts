import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { storagePage } from "../../report/html/storage.js";
import type { DumpInput, DumpOutput } from "../../schemas/verify/dump-storage.js";
import type { Session } from "../../session/session.js";
import { type Layouts, resolveLayouts } from "../../session/storage-variables.js";
import { NO_LAYOUT } from "../../storage-layout/proxy-slots.js";
import { dump } from "../../verify/dump.js";
import { slotConstants } from "../../verify/slot-constants.js";
import { toCell } from "../../verify/storage/cells.js";
import type { VerifyOptions } from "../../verify/verify.js";
import { savePage } from "../save-page.js";

export async function toVerifyOptions(
  session: Session,
  rpc: string | undefined,
  task: Task,
): Promise<VerifyOptions> {
  return { node: await session.node(rpc, task), engines: () => session.engines(), task };
}

export async function runDump(session: Session, input: DumpInput, task: Task): Promise<DumpOutput> {
  const address = parseAddress(input.address, "address");
  const place = { address, block: parseBlock(input.blockNumber, "blockNumber") };
  const setting = await toVerifyOptions(session, input.rpc, task);
  let found: Layouts = { layouts: [], notes: [] };
  const result = await dump(setting, place, async ({ account, target }) => {
    const codes = [...new Set([account, target])].map(({ address, code }) => ({ address, code }));
    const subject = { node: setting.node, address, codes, contract: input.contract };
    found = await resolveLayouts(session, subject, task).catch((error) => {
      // Unless a contract was named, storage is worth listing without a layout.
      const isUnknown = error instanceof CupelError && error.code !== "CANCELLED";
      if (input.contract !== undefined || !isUnknown) throw error;
      return {
        layouts: [],
        notes: [error.message.replace(/,? or use a slot\.$| Use a slot\.$/, ".")],
      };
    });
    return found.layouts[0]?.layout ?? NO_LAYOUT;
  });

  const { block, account, hops, target, holdings, words, inconclusive } = result;
  const contract = found.layouts[0]?.contract;
  const constants = contract ? await slotConstants(session, contract, holdings, task) : undefined;
  const onConstants = holdings.flatMap(({ key, location, entry }) => {
    const name = location ? undefined : constants?.get(key);
    const slot = entry.slot ?? `hashed:${entry.hashedSlot}`;
    return name ? [`The slot ${slot} is the constant ${sanitize(name, 100)}.`] : [];
  });
  const listing = {
    entries: holdings.map(({ entry }) => entry),
    complete: inconclusive === undefined,
    ...(inconclusive && { reason: inconclusive.message }),
    slots: words.size,
    address: checksumAddress(address),
    ...(contract && { contract }),
    ...(hops.length > 0 && { implementation: checksumAddress(target.address) }),
    blockNumber: `${block.header.number}`,
    ...(block.header.hash && { blockHash: block.header.hash }),
    ...(account.storage.localSlots.size === 0 && { storageRoot: `0x${account.storage.root}` }),
    unchecked: [...block.unchecked, ...(block.unanchored ? [block.unanchored] : [])],
    notes: [...found.notes, ...result.notes, ...onConstants],
  };
  if (!input.html) return listing;
  const page = storagePage(listing, holdings.map(toCell));
  return { ...listing, htmlPath: await savePage(session, page) };
}

/** Clients take 10 MiB in one message. */
const MAX_BYTES = 8 * 1024 * 1024;

/** The listing as one result can hold it. */
export function fitInResult(listing: DumpOutput): DumpOutput {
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
