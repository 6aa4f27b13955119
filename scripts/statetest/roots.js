// What a block commits to. Hashed by libraries, not by the engine that is being judged.
import { createHash } from "node:crypto";
import { MerklePatriciaTrie } from "@ethereumjs/mpt";
import { RLP } from "@ethereumjs/rlp";
import { keccak_256 } from "@noble/hashes/sha3.js";

export async function getStateRoot(accounts) {
  const leaves = [];
  for (const [address, { nonce, balance, code, storage }] of accounts) {
    const slots = [...storage].map(([slot, value]) => [toWord(slot), RLP.encode(value)]);
    const account = RLP.encode([nonce, balance, await getRoot(slots), computeHash(code)]);
    leaves.push([Buffer.from(address.slice(2), "hex"), account]);
  }
  return toHex(await getRoot(leaves));
}

export function getLogsHash(logs) {
  return toHex(
    computeHash(RLP.encode(logs.map(({ address, topics, data }) => [address, topics, data]))),
  );
}

export function toHex(bytes) {
  return `0x${Buffer.from(bytes).toString("hex")}`;
}

function toWord(value) {
  return Buffer.from(value.toString(16).padStart(64, "0"), "hex");
}

// Neighbouring cases share most of their code and storage, and often their whole outcome.
// Both tables are keyed by a native SHA-256 of the content, which is far cheaper than the work.
const knownHashes = new Map();
const knownRoots = new Map();

function computeHash(bytes) {
  const fingerprint = createHash("sha256").update(bytes).digest("base64");
  if (!knownHashes.has(fingerprint)) knownHashes.set(fingerprint, keccak_256(bytes));
  return knownHashes.get(fingerprint);
}

async function getRoot(leaves) {
  const fingerprint = createHash("sha256").update(RLP.encode(leaves)).digest("base64");
  if (!knownRoots.has(fingerprint)) {
    const trie = new MerklePatriciaTrie({
      useKeyHashing: true,
      useKeyHashingFunction: computeHash,
    });
    for (const [key, value] of leaves) await trie.put(key, value);
    knownRoots.set(fingerprint, trie.root());
  }
  return knownRoots.get(fingerprint);
}
