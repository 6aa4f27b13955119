import type { Node } from "../../chain/node.js";
import { getNodeError } from "../../chain/rpc/rpc.js";
import { type Address, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { hashDigits } from "../../primitives/hasher.js";
import { decodeRlp } from "../../primitives/rlp.js";
import type { Task } from "../../primitives/task.js";
import { Inconclusive } from "../inconclusive.js";
import { EMPTY_ROOT, foreignTrie, type Tries } from "./trie.js";

const EMPTY_CODE = "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470";

/** What a reply proves, given that `stateRoot`, where its proof starts, is the block's. */
export type Proof = { stateRoot: string; storageRoot: string; codeHash: string };
export type ProofSource = { node: Node; tries: Tries; task: Task };

type Reply = { accountProof?: unknown; storageHash?: unknown; storageProof?: unknown } | null;

/** A slot's key in the storage trie. */
export function toTrieKey(slot: bigint): string {
  return hashDigits(wordToHex(slot).slice(2));
}

/** The word that a leaf of the storage trie holds. */
export function wordIn(leaf: string | undefined): bigint {
  const digits = leaf === undefined ? "" : decodeRlp(leaf);
  if (typeof digits !== "string" || digits.length > 64) throw foreignTrie();
  return BigInt(`0x0${digits}`);
}

/** Asks for a proof (EIP-1186), checks it, and adds its nodes to `tries`. */
export async function getProof(
  { node, tries, task }: ProofSource,
  address: Address,
  slots: bigint[],
  block: bigint,
): Promise<Proof> {
  const params = [address, slots.map(wordToHex), block];
  const reply = await node.request<Reply>("eth_getProof", params, task).catch((error) => {
    throw isRefusal(error) ? noProofs(error.message) : error;
  });
  if (!reply) throw noProofs(`The node at ${node.label} gave nothing for eth_getProof.`);
  const answers = reply.storageProof ?? [];
  if (!Array.isArray(answers)) throw foreignTrie();
  const [stateRoot] = nodesIn(reply.accountProof).map((encoded) => tries.add(encoded));
  if (stateRoot === undefined) throw badProof(node, "has no account proof");
  for (const encoded of new Set(answers.flatMap((answer) => nodesIn(answer?.proof)))) {
    tries.add(encoded);
  }

  const found = tries.find(stateRoot, hashDigits(address.slice(2)));
  if ("gap" in found) throw badProof(node, "does not hash: a node of the account's is wrong");
  const { storageRoot, codeHash } = accountIn(found.value);
  if (found.value && String(reply.storageHash).toLowerCase() !== `0x${storageRoot}`) {
    throw badProof(node, "names another storage root than it proves");
  }
  for (const [i, slot] of slots.entries()) {
    const leaf = tries.find(storageRoot, toTrieKey(slot));
    if ("gap" in leaf) throw badProof(node, "does not hash to the storage root");
    const claimed = String(answers[i]?.value);
    if (/^0x[0-9a-f]+$/i.test(claimed) && BigInt(claimed) !== wordIn(leaf.value)) {
      throw badProof(node, "states another value than it proves");
    }
  }
  return { stateRoot, storageRoot, codeHash };
}

function nodesIn(proof: unknown): string[] {
  if (!Array.isArray(proof)) throw foreignTrie();
  return proof.map((node) => {
    const isHex = typeof node === "string" && node.length % 2 === 0 && /^0x[0-9a-f]*$/i.test(node);
    if (!isHex) throw foreignTrie();
    return node.slice(2).toLowerCase();
  });
}

function accountIn(leaf: string | undefined): Omit<Proof, "stateRoot"> {
  if (leaf === undefined) return { storageRoot: EMPTY_ROOT, codeHash: EMPTY_CODE };
  const fields = decodeRlp(leaf);
  const [, , storageRoot, codeHash] = Array.isArray(fields) && fields.length === 4 ? fields : [];
  const isHash = (item: unknown): item is string => typeof item === "string" && item.length === 64;
  if (!isHash(storageRoot) || !isHash(codeHash)) throw foreignTrie();
  return { storageRoot, codeHash };
}

/** Whether a node will not serve a request, as opposed to failing to. */
export function isRefusal(error: unknown): error is CupelError {
  if (!(error instanceof CupelError)) return false;
  const status = error.context?.status as number;
  return getNodeError(error) !== undefined || [400, 403, 405, 413].includes(status);
}

function noProofs(cause: string): Inconclusive {
  const advice =
    "Without eth_getProof for this block nothing can be proved. Use a node that has the method, and an archive node for an old block.";
  return new Inconclusive("no-proofs", `${cause} ${advice}`);
}

export function badProof(node: Node, fault: string): Inconclusive {
  const message = `The proof from the node at ${node.label} ${fault}. The node is faulty or lying; use another.`;
  return new Inconclusive("bad-proof", message);
}
