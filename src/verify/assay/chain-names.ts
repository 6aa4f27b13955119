// The chain that a file names. viem's list takes most of a second to load, so the usual two skip it.
import { locateNode, type NodeLocation, variableStem } from "../../chain/rpc/networks.js";
import { environment } from "../../primitives/environment.js";

const USUAL = new Map([
  ["ethereum", 1n],
  ["anvil", 31337n],
]);

/** The name whose `<CHAIN>_RPC_URL` a reader would set, or else the id. */
export async function chainName(id: bigint): Promise<string | number> {
  for (const [name, usual] of USUAL) if (usual === id) return name;
  const chains = Object.entries(await import("viem/chains"));
  const found = chains.find(([, chain]) => (chain as { id?: unknown }).id === Number(id));
  return found?.[0] ?? Number(id);
}

/** The node to ask, and the chain that it has to serve. `rpc` wins over the chain's own node. */
export async function locateChain(
  chain: string,
  rpc: string | undefined,
): Promise<{ url: string; chainId: bigint | undefined }> {
  const chainId = /^\d+$/.test(chain) ? BigInt(chain) : USUAL.get(chain);
  if (rpc) {
    const { url } = await locateNode(rpc);
    const unknown = (): Partial<NodeLocation> => ({});
    return { url, chainId: chainId ?? (await locateNode(chain).catch(unknown)).network?.chainId };
  }
  const configured = USUAL.has(chain) && environment.rpcUrl(variableStem(chain));
  if (configured) return { url: configured, chainId };
  const { url, network } = await locateNode(chain);
  return { url, chainId: chainId ?? network?.chainId };
}
