import type { Chain } from "viem";
import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";

/** Where a node is. A network's name also says which chain must be found there. */
export type NodeLocation = { url: string; network?: { name: string; chainId: bigint } };

/** What people call a network, where viem's name differs. */
const ALIASES: Record<string, string> = {
  ethereum: "mainnet",
  eth: "mainnet",
  arbitrumone: "arbitrum",
  op: "optimism",
  opmainnet: "optimism",
  matic: "polygon",
  bnb: "bsc",
  bnbchain: "bsc",
  immutable: "immutableZkEvm",
  avax: "avalanche",
  xdai: "gnosis",
  zksyncsepolia: "zksyncSepoliaTestnet",
};

const NETWORK_NAME = /^[a-z0-9][a-z0-9 _-]{0,39}$/i;

/** Resolves a URL, a network's name (`base`, `arbitrum-sepolia`) or a chain id. */
export async function locateNode(text: string): Promise<NodeLocation> {
  const typed = text.trim();
  if (!NETWORK_NAME.test(typed)) return { url: typed };

  const chains = await loadChains();
  const wanted = squash(ALIASES[squash(typed)] ?? typed);
  const found = chains.find(([name, { id }]) => squash(name) === wanted || `${id}` === typed);
  if (!found) {
    const url = environment.rpcUrl(variableStem(typed));
    if (url) return { url };
    // What was typed is not repeated: it may be a key pasted in place of its URL.
    const names = chains.map(([name]) => name);
    const message = `No network has that name or chain id.${didYouMean(typed, names)} Give the node's URL, or name it in a variable such as MY_CHAIN_RPC_URL for "my-chain".`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }

  const [name, chain] = found;
  const aliases = Object.keys(ALIASES).filter((alias) => ALIASES[alias] === name);
  // ETH_RPC_URL is Foundry's variable for whichever chain is at hand, so it does not name mainnet.
  const stems = [typed, name, ...aliases].map(variableStem).filter((stem) => stem !== "ETH");
  const url = stems.map(environment.rpcUrl).find(Boolean) ?? chain.rpcUrls.default.http[0];
  if (!url) {
    const message = `${name} has no public node. Set ${variableStem(name)}_RPC_URL.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  // viem's `localhost` has Ganache's chain id, but people mean whatever runs there.
  return name === "localhost" ? { url } : { url, network: { name, chainId: BigInt(chain.id) } };
}

/** The chain id of a network's name. An id needs no lookup, so it may be one that we do not know. */
export async function findChainId(network: string | number): Promise<bigint> {
  const typed = `${network}`.trim();
  if (/^[1-9]\d{0,18}$/.test(typed)) return BigInt(typed);
  const found = (await locateNode(typed)).network;
  if (found) return found.chainId;
  const message = 'network must be a public network\'s name, such as "base", or a chain id.';
  throw new CupelError("INVALID_ARGUMENT", message);
}

/** Whether viem knows a chain of this id, whose node is not on the user's own machine. */
export async function isPublicNetwork(chainId: bigint): Promise<boolean> {
  const namesakes = (await loadChains()).filter(([, { id }]) => BigInt(id) === chainId);
  const isLocal = ([, { rpcUrls }]: [string, Chain]): boolean =>
    /\/\/(localhost|127\.)/.test(rpcUrls.default.http[0] ?? "");
  return namesakes.length > 0 && !namesakes.some(isLocal);
}

async function loadChains(): Promise<[name: string, Chain][]> {
  const exported: [string, unknown][] = Object.entries(await import("viem/chains"));
  return exported.filter(
    (entry): entry is [string, Chain] => typeof Object(entry[1]).id === "number",
  );
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[ _-]/g, "");
}

/** `arbitrumSepolia` and `arbitrum-sepolia` both give `ARBITRUM_SEPOLIA`. */
export function variableStem(name: string): string {
  return name
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .replace(/[ -]/g, "_")
    .toUpperCase();
}
