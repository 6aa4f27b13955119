import { type BlockHeader, type BlockId, blockHeader } from "../../chain/blocks.js";
import type { Node } from "../../chain/node.js";
import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { hashDigits } from "../../primitives/hasher.js";
import type { Task } from "../../primitives/task.js";
import { Inconclusive } from "../inconclusive.js";
import { fetchForkBlock, fetchLocalSlots, type LocalSlots } from "./fork.js";
import { badProof, getProof, type Proof, type ProofSource } from "./get-proof.js";
import { hasOnlyKnownFields, hasStateRoot, headerHashes } from "./header.js";
import { ProvedStorage, SAMPLE_SLOTS } from "./proved-storage.js";
import { Tries } from "./trie.js";

export type ProvedAccount = { address: Address; code: Hex; storage: ProvedStorage };

type Pin = {
  header: BlockHeader;
  /** The block whose state root the proofs lead to: on a fork, the one that it forks. */
  base: BlockHeader;
  isDevelopment: boolean;
  localSlots: LocalSlots | undefined;
};

/** The state of one block, of which nothing is believed that its state root does not prove. */
export class ProvedBlock implements ProofSource {
  readonly node: Node;
  readonly task: Task;
  readonly tries = new Tries();
  readonly header: BlockHeader;
  readonly base: BlockHeader;
  readonly isDevelopment: boolean;
  /** What has to be taken on trust. */
  readonly unchecked = new Set<string>();
  /** Set if the node could have put any state root in the header. */
  readonly unanchored: string | undefined;
  readonly #localSlots: LocalSlots | undefined;
  readonly #accounts = new Map<Address, ProvedAccount>();
  #unmined: Inconclusive | undefined;

  /** With a `hash`, or an id that is one, nothing counts that does not follow from that hash. */
  static async open(node: Node, id: BlockId, task: Task, hash?: Hex): Promise<ProvedBlock> {
    if (id === "pending") {
      const message = "A pending block has no state root to prove against. Give a mined block.";
      throw new CupelError("UNSUPPORTED_BLOCK_TAG", message);
    }
    const [header, dialect] = await Promise.all([blockHeader(node, id, task), node.dialect(task)]);
    const isOther = typeof id === "object" ? header.hash !== id.hash : header.number !== id;
    if (typeof id !== "string" && isOther) throw node.malformed("a block", "the one asked for");
    if (hash !== undefined && header.hash !== hash) {
      const message = `Block ${header.number} has the hash ${header.hash}, not ${hash}: it was reorganised, or this is another chain. Pin a block that is final.`;
      throw new Inconclusive("reorganised", message);
    }
    const isPinned = hash !== undefined || typeof id === "object";
    const isDevelopment = dialect !== undefined;
    const plain: Pin = { header, base: header, isDevelopment, localSlots: undefined };
    // Any node can say that it is a fork, so a real block that is pinned is proved as itself.
    const mayFork = dialect === "anvil" && !(isPinned && hasStateRoot(header));
    const forked = mayFork ? await fetchForkBlock(node, task) : undefined;
    const isLocal = forked !== undefined && header.number >= forked;
    const pin = isLocal ? await onFork(node, plain, forked, task) : plain;
    const isForged = isPinned && !headerHashes(header);
    if (isForged || (hasOnlyKnownFields(pin.base) && !headerHashes(pin.base))) {
      throw badProof(node, "rests on a header that does not hash to the block's hash");
    }
    return new ProvedBlock(node, pin, task);
  }

  private constructor(node: Node, pin: Pin, task: Task) {
    this.node = node;
    this.task = task;
    this.header = pin.header;
    this.base = pin.base;
    this.isDevelopment = pin.isDevelopment;
    this.#localSlots = pin.localSlots;
    if (pin.localSlots) {
      this.unchecked.add(
        `This is a fork. Its state is proved at block ${pin.base.number}; the changes made on it since are taken from the fork, which cannot prove them.`,
      );
    }
    if (!headerHashes(pin.base)) {
      this.unanchored = `That the state root is that of block ${pin.base.hash}: the header is not in a form whose hash can be recomputed.`;
    }
  }

  /** Whether the header's hash stands for all that is read, so that it can be pinned. */
  get isPinnable(): boolean {
    const isAsMined = !this.#localSlots || this.header.number > this.base.number;
    return isAsMined && headerHashes(this.header);
  }

  /** The block in a request. Asked for the number at which it forks, a fork forgets its changes. */
  get stateParameter(): bigint | "latest" {
    return this.#localSlots ? "latest" : this.header.number;
  }

  async account(address: Address): Promise<ProvedAccount> {
    const known = this.#accounts.get(address);
    if (known) return known;
    const [proof, code] = await Promise.all([
      this.#firstProof(address),
      this.node.bytes("eth_getCode", [address, this.stateParameter], this.task),
    ]);
    await this.#anchor(proof);
    if (!this.#localSlots && hashDigits(code.slice(2)) !== proof.codeHash) {
      throw badProof(this.node, "is for other code than the node gave");
    }
    const place = { address, block: this.base.number, root: proof.storageRoot };
    const storage = new ProvedStorage(this, place, this.#localSlots?.(address) ?? new Map());
    this.#accounts.set(address, { address, code, storage });
    return { address, code, storage };
  }

  async contract(address: Address): Promise<ProvedAccount> {
    const account = await this.account(address);
    if (account.code !== "0x") return account;
    const message = `There is no code at ${checksumAddress(address)} at block ${this.header.number}. Check the address, the chain and the block.`;
    throw new Inconclusive("no-code", message);
  }

  /** To be asked last: why what was read is not proved after all, if there is a reason. */
  async lastInconclusive(): Promise<Inconclusive | undefined> {
    const { node, header, task } = this;
    const params = [this.stateParameter, false];
    const now = await node.request<{ hash?: unknown } | null>("eth_getBlockByNumber", params, task);
    if (String(now?.hash).toLowerCase() === header.hash) return this.#unmined;
    const message = `Block ${header.number} (${header.hash}) ${this.#localSlots ? "is no longer the fork's latest" : "was reorganised: it is no longer on the node's chain"}. Run this again, best on a finalized block.`;
    return new Inconclusive("reorganised", message);
  }

  /** Some providers take only a few keys in a call. */
  #firstProof(address: Address): Promise<Proof> {
    return getProof(this, address, SAMPLE_SLOTS, this.base.number).catch((error) => {
      if (!(error instanceof Inconclusive) || error.kind !== "no-proofs") throw error;
      return getProof(this, address, [], this.base.number);
    });
  }

  /** The proof must start at the block's state root. */
  async #anchor({ stateRoot }: Proof): Promise<void> {
    const { node, base, task } = this;
    if (String(base.raw.stateRoot).toLowerCase() === `0x${stateRoot}`) return;
    if (!hasStateRoot(base)) {
      const message = `Block ${base.number} has no state root, so its state cannot be proved. The node may be a fork behind a front, or its chain may have another trie.`;
      throw new Inconclusive("other-trie", message);
    }
    if (!this.isDevelopment || this.#localSlots) {
      const message = `The proof from the node at ${node.label} does not hash to the state root of block ${base.number}. The node is faulty or lying, its state was edited without a new block, or its chain commits to state in another way; use another node.`;
      throw new Inconclusive("bad-proof", message);
    }
    // Nothing stands between us and our own Anvil, so its present state is the truth.
    if (node.isEmbedded && base.number === (await node.quantity("eth_blockNumber", [], task))) {
      this.unchecked.add(
        `The embedded chain's state was edited after block ${base.number}. It is proved against the chain's present state root, which no block holds yet.`,
      );
      return;
    }
    const message = `The proof does not hash to the state root of block ${base.number}, as happens when a development node's state is edited without a new block. Mine one (set_state with advanceBlocks, or the node's evm_mine) and check that block. For a file that pins its block, add --block latest (in verify_deployment, blockNumber).`;
    this.#unmined = new Inconclusive("unmined", message);
  }
}

/** A fork's own blocks have no state root, and its proofs for them cover only what it has loaded. */
async function onFork(node: Node, pin: Pin, forked: bigint, task: Task): Promise<Pin> {
  const { number } = pin.header;
  const latest = await node.quantity("eth_blockNumber", [], task);
  if (number === latest) {
    const base = await blockHeader(node, forked, task);
    return { ...pin, base, localSlots: await fetchLocalSlots(node, task) };
  }
  if (number === forked) return pin;
  const message = `A fork lists its changes only as they are now, so block ${number} cannot be proved. Use its latest block, ${latest}, or one up to ${forked}, where it forks.`;
  throw new Inconclusive("no-proofs", message);
}
