import type { Address } from "../../primitives/bytes.js";
import { environment } from "../../primitives/environment.js";
import { CupelError } from "../../primitives/errors.js";
import { asFields } from "../../primitives/json.js";
import type { Task } from "../../primitives/task.js";
import { Cache, contentKey } from "../../store/cache.js";
import type { Node } from "../node.js";
import { isPublicNetwork } from "../rpc/networks.js";
import { unlessRefused } from "../rpc/rpc.js";
import { ETHERSCAN_URL, fetchFromEtherscan } from "./etherscan.js";
import { fetchFromSourcify, SOURCIFY_URL } from "./sourcify.js";
import type { Verified } from "./verified.js";

const FORMAT = 1;
/** A contract may be verified at any time, and an explorer may come back. */
const REMEMBER_MS = 60_000;
const MAX_REMEMBERED = 256;

/**
 * Verified contracts, from Sourcify, else from Etherscan if there is a key for it. Asking tells the
 * explorer which address is being looked at, so it is for the user to allow.
 */
export class Explorer {
  readonly #cache: Cache;
  readonly #recent = new Map<string, { at: number; found: Verified | CupelError | undefined }>();

  constructor(projectRoot: string) {
    this.#cache = new Cache(projectRoot);
  }

  /** For a node's chain, or the one that it forks. Nothing, unasked, unless that is public. */
  async contractOn(node: Node, address: Address, task: Task = {}): Promise<Verified | undefined> {
    const chainId = await fetchPublicChainId(node, task);
    return chainId === undefined ? undefined : this.contract(chainId, address, task);
  }

  /** Nothing if it is not verified; EXPLORER_ERROR if an explorer that might know did not say. */
  async contract(chainId: bigint, at: Address, task: Task = {}): Promise<Verified | undefined> {
    const address = at.toLowerCase() as Address;
    const sourcify = baseUrl("SOURCIFY_URL", environment.sourcifyUrl() ?? SOURCIFY_URL);
    const base = baseUrl("ETHERSCAN_URL", environment.etherscanUrl() ?? ETHERSCAN_URL);
    const key = environment.etherscanKey();
    const id = contentKey("explorer", FORMAT, sourcify, base, `${chainId}`, address);
    const search = async (): Promise<Verified | CupelError | undefined> => {
      task.progress?.(`Looking for the verified source of ${address}`);
      let found = await fetchFromSourcify(sourcify, chainId, address, task).catch(asValue);
      if (key && (!found || found instanceof CupelError)) {
        const second = fetchFromEtherscan({ base, key }, chainId, address, task);
        found = (await second.catch(asValue)) ?? found;
      }
      if (found && !(found instanceof CupelError)) await this.#cache.write(id, found);
      return found;
    };

    let recent = this.#recent.get(id);
    if (!recent || Date.now() - recent.at > REMEMBER_MS) {
      const found = (await this.#cache.read<Verified>(id)) ?? (await search());
      recent = { found, at: Date.now() };
      if (this.#recent.size >= MAX_REMEMBERED) this.#recent.clear();
      this.#recent.set(id, recent);
    }
    if (recent.found instanceof CupelError) throw recent.found;
    return recent.found;
  }
}

/** The id of the public network that a node serves or forks. */
export async function fetchPublicChainId(node: Node, task?: Task): Promise<bigint | undefined> {
  const dialect = await node.dialect(task);
  let chainId = await node.chainId(task);
  const metadata =
    dialect && (await node.request(`${dialect}_metadata`, [], task).catch(unlessRefused));
  if (metadata !== undefined) {
    const forked = asFields(asFields(metadata).forkedNetwork).chainId;
    if (!Number.isSafeInteger(forked)) return undefined;
    chainId = BigInt(forked as number);
  }
  return (await isPublicNetwork(chainId)) ? chainId : undefined;
}

function baseUrl(variable: string, text: string): string {
  if (URL.canParse(text) && /^https?:/i.test(text)) return text.replace(/\/+$/, "");
  const message = `${variable} is not an http:// or https:// URL. Correct it, or unset it.`;
  throw new CupelError("INVALID_CONFIG", message);
}

function asValue(error: unknown): CupelError {
  if (error instanceof CupelError && error.code === "EXPLORER_ERROR") return error;
  throw error;
}
