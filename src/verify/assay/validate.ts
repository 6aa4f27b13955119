import { blockHeader, parseBlock } from "../../chain/blocks.js";
import { Node, type NodeOptions } from "../../chain/node.js";
import { Endpoint } from "../../chain/rpc/endpoint.js";
import { variableStem } from "../../chain/rpc/networks.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { SimulationPool } from "../../simulation/simulation-pool.js";
import { Cache, contentKey } from "../../store/cache.js";
import { withAge } from "../age.js";
import type { Verdict } from "../verdict.js";
import { type Claim, verify } from "../verify.js";
import { locateChain } from "./chain-names.js";
import { parseClaim } from "./claim.js";
import { RecordedNode, type Replies } from "./recorded-node.js";

const FORMAT = "verify-replies-1";
const PINNED =
  "The file pins its block, so later changes do not show. To check the present state, add --block latest (in verify_deployment, blockNumber).";

/** Where verification files run. `rpc` and `block` win over what a file says. */
export type FileOptions = {
  folder: string;
  rpc?: string | undefined;
  block?: string | number | undefined;
  isEmbedded?: boolean | undefined;
  withCells?: boolean | undefined;
};

type Saved = { blockHash: Hex; isFinal: boolean; replies: Replies };

/** The verdict on a call of `validateEVM`. */
export async function validateClaim(
  options: unknown,
  fileOptions: FileOptions,
  task: Task,
): Promise<Verdict> {
  const { chain, contract, claim: written } = await parseClaim(options);
  const claim =
    fileOptions.block === undefined
      ? written
      : { ...written, block: parseBlock(fileOptions.block, "The block"), blockHash: undefined };
  const { url, chainId } = await locateChain(chain, fileOptions.rpc);
  const embedded = fileOptions.isEmbedded ? { explainExit: async () => undefined } : undefined;
  const connection = { endpoint: new Endpoint(url), embedded };
  let engines: Promise<SimulationPool> | undefined;
  const startEngines = (): Promise<SimulationPool> => {
    engines ??= import("../../simulation/simulation-pool.js").then(
      ({ SimulationPool }) => new SimulationPool(),
    );
    return engines;
  };
  const run = async (node: Node): Promise<Verdict> => {
    const served = await node.chainId(task);
    if (chainId !== undefined && served !== chainId) {
      const message = `The node at ${node.label} serves chain ${served}, but the file is about ${sanitize(chain, 60)}, chain ${chainId}. Give that chain's node, as rpc or in ${variableStem(sanitize(chain, 60))}_RPC_URL.`;
      throw new CupelError("INVALID_CONFIG", message);
    }
    const verdict = await verify(
      { node, engines: startEngines, task, withCells: fileOptions.withCells },
      claim,
    );
    if (chainId === undefined)
      verdict.unchecked.push(
        `That chain ${served} is "${sanitize(chain, 60)}", a name with no known id.`,
      );
    return { ...verdict, ...(contract && { contract }) };
  };
  try {
    // A tag moves on, so its replies cannot be kept.
    if (typeof claim.block === "string") {
      const node = new Node(connection);
      return await withAge(await run(node), claim.block, node, task);
    }
    const verdict = await withCache(new Cache(fileOptions.folder), connection, claim, run, task);
    const isPast = verdict.blockNumber !== undefined && verdict.blocksBehind !== "0";
    if (isPast && fileOptions.block === undefined) verdict.notes.push(PINNED);
    return verdict;
  } finally {
    await (await engines)?.close();
  }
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
    saved && !saved.isFinal ? await describeChain(live, number, saved.blockHash, task) : undefined;
  const node = new RecordedNode(connection, saved && standing !== "replaced" ? saved.replies : {});

  const found = await run(node);
  const isOnline = node.hasAsked || standing === "stands";
  const verdict = isOnline ? await withAge(found, block, live, task) : found;
  if (standing === "replaced")
    verdict.notes.push("The block is not the one of the last run: it was reorganised.");
  if (standing === "unknown") {
    verdict.unchecked.push(
      "That the block is still on the chain: its replies are from the cache, it was not final then, and the node does not answer now.",
    );
  }
  const isDecided = ["verified", "partial", "mismatch"].includes(verdict.status);
  const { blockHash, blockNumber = "" } = verdict;
  // A development node's state changes without a new block.
  if (!isOnline || !isDecided || !blockHash || (await node.isDevelopment(task))) return verdict;
  const final = await blockHeader(live, "finalized", task).catch(() => undefined);
  // Asked after that, so that what is saved as final is not a block that was replaced meanwhile.
  const isFinal =
    final !== undefined &&
    final.number >= BigInt(blockNumber) &&
    (await describeChain(live, BigInt(blockNumber), blockHash, task)) === "stands";
  await cache.write(key, { blockHash, isFinal, replies: node.replies } satisfies Saved);
  return verdict;
}

async function describeChain(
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
