import type { BlockId } from "../chain/blocks.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { StorageLayout } from "../project/types.js";
import { withProxySlots } from "../storage-layout/proxy-slots.js";
import { type Layers, layersOf } from "./code/proxy.js";
import { Doubt } from "./inconclusive.js";
import { type ProvedAccount, ProvedBlock } from "./proof/proved-block.js";
import { Replay } from "./replay.js";
import { closedBranches } from "./storage/check-storage.js";
import { type Holding, holdingsOf } from "./storage/entries.js";
import { Survey } from "./storage/slot-namer.js";
import type { Setting } from "./verify.js";

/** A contract and, if it is a proxy, the code behind it. */
export type Deployed = Layers & { account: ProvedAccount };

export type Dump = Deployed & {
  block: ProvedBlock;
  holdings: Holding[];
  words: Map<string, bigint>;
  /** Why the listing is not proved to be whole. */
  doubt: Doubt | undefined;
  notes: string[];
};

/** Lists all of a contract's storage, named by the layout that `layoutOf` finds for its code. */
export async function dump(
  { node, engines, task }: Setting,
  { address, block: id }: { address: Address; block: BlockId },
  layoutOf: (deployed: Deployed) => Promise<StorageLayout>,
): Promise<Dump> {
  const block = await ProvedBlock.open(node, id, task);
  try {
    const account = await block.contract(address);
    // Refuses a trie that is too large, before anything is compiled.
    account.storage.contents();
    const replay = new Replay(block, engines);
    const layers = await layersOf({ block, replay, account }).catch((error) => {
      if (error?.kind !== "no-code") throw error;
      return { hops: [], target: account };
    });
    const deployed = { account, ...layers };
    const layout = withProxySlots(await layoutOf(deployed));
    const codes: Hex[] = [account.code, layers.target.code];
    const survey = new Survey(block, replay, {
      storage: account.storage,
      layout,
      codes,
    });
    await survey.run({ toTheEnd: true });
    const { words, gaps } = survey.contents;
    const doubt =
      (await block.lastDoubt()) ?? (gaps.length > 0 ? closedBranches(gaps.length) : undefined);
    return { ...deployed, block, holdings: holdingsOf(survey), words, doubt, notes: survey.notes };
  } catch (error) {
    const last = error instanceof Doubt ? await block.lastDoubt() : undefined;
    throw last?.kind === "reorganised" ? last : error;
  }
}
