import type { BlockId } from "../chain/blocks.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { StorageLayout } from "../project/types.js";
import { withProxySlots } from "../storage-layout/proxy-slots.js";
import { followProxies, type Layers } from "./code/proxy.js";
import { Inconclusive } from "./inconclusive.js";
import { type ProvedAccount, ProvedBlock } from "./proof/proved-block.js";
import { HistoryReplay } from "./replay.js";
import { closedBranches } from "./storage/check-storage.js";
import { type Holding, listHoldings } from "./storage/entries.js";
import { SlotNamer } from "./storage/slot-namer.js";
import type { VerifyOptions } from "./verify.js";

/** A contract and, if it is a proxy, the code behind it. */
export type DeployedCode = Layers & { account: ProvedAccount };

export type StorageDump = DeployedCode & {
  block: ProvedBlock;
  holdings: Holding[];
  words: Map<string, bigint>;
  /** Why the listing is not proved to be whole. */
  inconclusive: Inconclusive | undefined;
  notes: string[];
};

/** Lists all of a contract's storage, named by the layout that `getLayout` finds for its code. */
export async function dump(
  { node, engines, task }: VerifyOptions,
  { address, block: id }: { address: Address; block: BlockId },
  getLayout: (deployed: DeployedCode) => Promise<StorageLayout>,
): Promise<StorageDump> {
  const block = await ProvedBlock.open(node, id, task);
  try {
    const account = await block.contract(address);
    // Refuses a trie that is too large, before anything is compiled.
    account.storage.contents();
    const replay = new HistoryReplay(block, engines);
    const layers = await followProxies({ block, replay, account }).catch((error) => {
      if (error?.kind !== "no-code") throw error;
      return { hops: [], target: account };
    });
    const deployed = { account, ...layers };
    const layout = withProxySlots(await getLayout(deployed));
    const codes: Hex[] = [account.code, layers.target.code];
    const namer = new SlotNamer(block, replay, { storage: account.storage, layout, codes });
    await namer.run({ toTheEnd: true });
    const { words, gaps } = namer.contents;
    const inconclusive =
      (await block.lastInconclusive()) ??
      (gaps.length > 0 ? closedBranches(gaps.length) : undefined);
    const holdings = listHoldings(namer);
    return { ...deployed, block, holdings, words, inconclusive, notes: namer.notes };
  } catch (error) {
    const last = error instanceof Inconclusive ? await block.lastInconclusive() : undefined;
    throw last?.kind === "reorganised" ? last : error;
  }
}
