import { blockHeader } from "../../chain/blocks.js";
import { Endpoint } from "../../chain/endpoint.js";
import { locateNode, variableStem } from "../../chain/networks.js";
import { Node, type NodeOptions } from "../../chain/node.js";
import { CupelError } from "../../errors.js";
import type { Hex } from "../../evm/types.js";
import type { Engines } from "../../execution/engines.js";
import { Cache, contentKey } from "../../store/cache.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import type { Verdict } from "../verdict.js";
import { type Claim, verify } from "../verify.js";
import { claimOf } from "./claim.js";
import { RecordedNode, type Replies } from "./recorded-node.js";

const FORMAT = "verify-replies-1";

/** Where verification files run. `rpc` wins over the node of the chain that a file names. */
export type Venue = {
  folder: string;
  rpc?: string | undefined;
  isEmbedded?: boolean | undefined;
  withCells?: boolean | undefined;
};

type Saved = { blockHash: Hex; isFinal: boolean; replies: Replies };

/** The verdict on a call of `validateEVM`. */
export async function validate(options: unknown, venue: Venue, task: Task): Promise<Verdict> {
  const { chain, contract, claim } = await claimOf(options);
  const { connection, chainId } = await connect(chain, venue);
  let engines: Promise<Engines> | undefined;
  const startEngines = (): Promise<Engines> => {
    engines ??= import("../../execution/engines.js").then(({ Engines }) => new Engines());
    return engines;
  };
  const run = async (node: Node): Promise<Verdict> => {
    const served = await node.chainId(task);
    if (chainId !== undefined && served !== chainId) {
      const message = `The node at ${node.label} serves chain ${served}, but the file is about ${inert(chain, 60)}, chain ${chainId}. Give that chain's node, as rpc or in ${variableStem(inert(chain, 60))}_RPC_URL.`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    const verdict = await verify(
      { node, engines: startEngines, task, withCells: venue.withCells },
      claim,
    );
    if (chainId === undefined)
      verdict.unchecked.push(
        `That chain ${served} is "${inert(chain, 60)}", a name with no known id.`,
      );
    return { ...verdict, ...(contract && { contract }) };
  };
  try {
    if (claim.block === "latest") return await run(new Node(connection));
    return await withCache(new Cache(venue.folder), connection, claim, run, task);
  } finally {
    await (await engines)?.close();
  }
}

async function connect(
  chain: string,
  { rpc, isEmbedded }: Venue,
): Promise<{ connection: NodeOptions; chainId: bigint | undefined }> {
  const isId = /^\d+$/.test(chain);
  // With a node given, the name only has to say which chain to expect there.
  const named =
    rpc && isId
      ? undefined
      : await locateNode(chain).catch((error) => (rpc ? undefined : Promise.reject(error)));
  const { url } = rpc ? await locateNode(rpc) : (named as { url: string });
  const embedded = isEmbedded ? { obituary: async () => undefined } : undefined;
  return {
    connection: { endpoint: new Endpoint(url), embedded },
    chainId: isId ? BigInt(chain) : named?.network?.chainId,
  };
}

/** Saved replies are checked like fresh ones. Until their block is final, its hash is confirmed. */
async function withCache(
  cache: Cache,
  connection: NodeOptions,
  { address, block }: Claim,
  run: (node: Node) => Promise<Verdict>,
  task: Task,
): Promise<Verdict> {
  const pin = typeof block === "object" ? block.hash : `${block}`;
  const key = contentKey(FORMAT, connection.endpoint.identity, address, pin);
  const saved = await cache.read<Saved>(key);
  const live = new Node(connection);
  const number = typeof block === "bigint" ? block : undefined;
  const standing =
    saved && !saved.isFinal ? await standingOf(live, number, saved.blockHash, task) : undefined;
  const node = new RecordedNode(connection, saved && standing !== "replaced" ? saved.replies : {});

  const verdict = await run(node);
  if (standing === "replaced")
    verdict.notes.push("The block is not the one of the last run: it was reorganised.");
  if (standing === "unknown") {
    verdict.unchecked.push(
      "That the block is still on the chain: its replies are from the cache, it was not final then, and the node does not answer now.",
    );
  }
  const isDecided = ["verified", "partial", "mismatch"].includes(verdict.status);
  const { blockHash, blockNumber = "" } = verdict;
  const isNews = node.hasAsked || standing === "stands";
  // A development node's state changes without a new block.
  if (!isNews || !isDecided || !blockHash || (await node.isDevelopment(task))) return verdict;
  const final = await blockHeader(live, "finalized", task).catch(() => undefined);
  // Asked after that, so that what is saved as final is not a block that was replaced meanwhile.
  const isFinal =
    final !== undefined &&
    final.number >= BigInt(blockNumber) &&
    (await standingOf(live, BigInt(blockNumber), blockHash, task)) === "stands";
  await cache.write(key, { blockHash, isFinal, replies: node.replies } satisfies Saved);
  return verdict;
}

async function standingOf(
  node: Node,
  number: bigint | undefined,
  hash: Hex,
  task: Task,
): Promise<"stands" | "replaced" | "unknown"> {
  type Header = { hash?: unknown; number?: unknown } | null;
  try {
    const height =
      number ?? (await node.request<Header>("eth_getBlockByHash", [hash, false], task))?.number;
    const header =
      height === undefined
        ? null
        : await node.request<Header>("eth_getBlockByNumber", [height, false], task);
    return String(header?.hash).toLowerCase() === hash ? "stands" : "replaced";
  } catch {
    return "unknown";
  }
}
