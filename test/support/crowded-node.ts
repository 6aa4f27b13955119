import { type Hex, keccak256, toRlp } from "viem";
import { startFront } from "./node-front.js";

/**
 * A node on which an address has this code and 16^depth slots. All branches of its storage trie are
 * alike, so a few nodes prove every slot.
 */
export function startCrowdedNode(address: Hex, code: Hex, depth: number) {
  const leaf = (path: string, value: Hex) =>
    toRlp([`0x${path.length % 2 ? "3" : "20"}${path}`, value]);
  const proof = [leaf("0".repeat(64 - depth), "0x01")];
  while (proof.length <= depth)
    proof.unshift(toRlp([...Array(16).fill(keccak256(proof[0])), "0x"]));
  const storageHash = keccak256(proof[0]);
  const account = toRlp(["0x01", "0x", storageHash, keccak256(code)]);
  const accountProof = [leaf(keccak256(address).slice(2), account)];
  const stateRoot = keccak256(accountProof[0]);
  const header = { stateRoot, number: "0x01", gasLimit: "0x01", timestamp: "0x01" };
  const block = { ...header, hash: keccak256(toRlp(Object.values(header) as Hex[])) };
  const results = { eth_chainId: "0x1", eth_getCode: code, eth_getBlockByNumber: block };
  return startFront(({ method, params, result, error }) => {
    if (method in results) return result(results[method]);
    if (method !== "eth_getProof") return error(-32601, "not served");
    result({ accountProof, storageHash, storageProof: params[1].map((key) => ({ key, proof })) });
  });
}
