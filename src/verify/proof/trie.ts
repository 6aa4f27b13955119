import { hashDigits } from "../../primitives/hasher.js";
import { decodeRlp, encodeRlp, type Item } from "../../primitives/rlp.js";
import { Inconclusive } from "../inconclusive.js";

// Hashes, keys and values are hex digits without `0x`, so that a digit is one step of a path.

export const EMPTY_ROOT = "56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421";
const KEY_LENGTH = 64;

/** A node's hash, or the node itself where it is shorter than one. */
type Reference = string | TrieNode;
type TrieNode =
  | { path: string; value: string }
  | { path: string; child: Reference }
  | { children: (Reference | undefined)[] };

/** A key's value, none if it is absent; or the path at which a node is missing. */
export type TrieLookup = { value: string | undefined; breadth: number } | { gap: string };
export type TrieListing = { leaves: Map<string, string>; gaps: string[]; isCut: boolean };

/**
 * Nodes of Merkle-Patricia tries by their hash. Whatever is reached from a root is proved by that
 * root, so it does not matter who supplied a node, or for which block.
 */
export class Tries {
  readonly #encoded = new Map<string, string>();
  readonly #decoded = new Map<string, TrieNode>();

  /** Gives the node's hash. */
  add(encoded: string): string {
    const hash = hashDigits(encoded);
    if (!this.#decoded.has(hash)) this.#encoded.set(hash, encoded);
    return hash;
  }

  /** Adds the nodes of the trie that holds these values, and gives its root. */
  build(values: Map<string, string>): string {
    if (values.size === 0) return EMPTY_ROOT;
    return this.add(encodeRlp(this.#getNode([...values], 0)));
  }

  /** `breadth` is the product of the branchings on the way, whose mean is the number of leaves. */
  find(root: string, key: string): TrieLookup {
    let reference: Reference | undefined = root === EMPTY_ROOT ? undefined : root;
    let [depth, breadth] = [0, 1];
    while (reference !== undefined) {
      const node = this.#resolve(reference);
      if (!node) return { gap: key.slice(0, depth) };
      depth = depthAfter(node, depth);
      if ("children" in node) {
        reference = node.children[Number.parseInt(key.charAt(depth - 1), 16)];
        breadth *= 16;
      } else if ("value" in node) {
        return { value: key.endsWith(node.path) ? node.value : undefined, breadth };
      } else if (key.startsWith(node.path, depth - node.path.length)) {
        reference = node.child;
      } else {
        return { value: undefined, breadth };
      }
    }
    return { value: undefined, breadth: 0 };
  }

  /** Every leaf that can be reached, and where nodes are missing. It stops past `limit` of them. */
  list(root: string, limit: number): TrieListing {
    const listing: TrieListing = { leaves: new Map(), gaps: [], isCut: false };
    const visit = (reference: Reference, path: string): void => {
      listing.isCut ||= listing.leaves.size + listing.gaps.length > limit;
      if (listing.isCut) return;
      const node = this.#resolve(reference);
      if (!node) return void listing.gaps.push(path);
      depthAfter(node, path.length);
      if ("value" in node) listing.leaves.set(path + node.path, node.value);
      else if ("child" in node) visit(node.child, path + node.path);
      else {
        for (const [i, child] of node.children.entries()) {
          if (child) visit(child, path + i.toString(16));
        }
      }
    };
    if (root !== EMPTY_ROOT) visit(root, "");
    return listing;
  }

  #resolve(reference: Reference): TrieNode | undefined {
    if (typeof reference !== "string") return reference;
    const encoded = this.#encoded.get(reference);
    if (encoded !== undefined) {
      this.#decoded.set(reference, toNode(decodeRlp(encoded)));
      this.#encoded.delete(reference);
    }
    return this.#decoded.get(reference);
  }

  #getNode(entries: [string, string][], depth: number): Item {
    const [key, value] = entries[0] as [string, string];
    if (entries.length === 1) return [compactPath(key.slice(depth), true), value];
    let shared = depth;
    while (entries.every(([other]) => other[shared] === key[shared])) shared++;
    if (shared > depth) {
      return [compactPath(key.slice(depth, shared), false), this.#referenceTo(entries, shared)];
    }
    const groups = Array.from({ length: 17 }, (): [string, string][] => []);
    for (const entry of entries) groups[Number.parseInt(entry[0].charAt(depth), 16)]?.push(entry);
    return groups.map((group) => (group.length > 0 ? this.#referenceTo(group, depth + 1) : ""));
  }

  #referenceTo(entries: [string, string][], depth: number): Item {
    const node = this.#getNode(entries, depth);
    const encoded = encodeRlp(node);
    return encoded.length < 64 ? node : this.add(encoded);
  }
}

function compactPath(path: string, isLeaf: boolean): string {
  const flag = isLeaf ? 2 : 0;
  return path.length % 2 === 1 ? `${flag + 1}${path}` : `${flag}0${path}`;
}

function depthAfter(node: TrieNode, depth: number): number {
  const after = depth + ("path" in node ? node.path.length : 1);
  if (after > KEY_LENGTH || ("value" in node && after < KEY_LENGTH)) throw foreignTrie();
  return after;
}

function toNode(item: Item | undefined): TrieNode {
  if (!Array.isArray(item)) throw foreignTrie();
  if (item.length === 17 && item[16] === "") {
    const children = item.slice(0, 16).map((child) => (child === "" ? undefined : toChild(child)));
    if (children.filter(Boolean).length < 2) throw foreignTrie();
    return { children };
  }
  const [compact, content = ""] = item;
  if (item.length !== 2 || typeof compact !== "string") throw foreignTrie();
  const flag = /^(00|1|20|3)/.exec(compact)?.[0] ?? "";
  const path = compact.slice(flag.length);
  if ((flag === "00" || flag === "1") && path !== "") return { path, child: toChild(content) };
  if ((flag === "20" || flag === "3") && typeof content === "string")
    return { path, value: content };
  throw foreignTrie();
}

function toChild(item: Item): Reference {
  return typeof item === "string" && item.length === 64 ? item : toNode(item);
}

export function foreignTrie(): Inconclusive {
  return new Inconclusive(
    "other-trie",
    "The node's proofs are not of Ethereum's Merkle-Patricia trie, so this chain's state cannot be proved here. read_storage still reads single values, on the node's word.",
  );
}
