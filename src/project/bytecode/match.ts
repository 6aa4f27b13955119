import type { Hex } from "../../primitives/bytes.js";
import type { ByteRange, Contract } from "../types.js";

/** The hash in the metadata of a contract that this one creates: IPFS, or Swarm's two forms. */
const EMBEDDED_HASH = /(?<=a[1-3](?:646970667358221220|65627a7a723[01]5820))[0-9a-f]{64}/g;
/** A CBOR map whose first key is one that solc writes. */
const METADATA_START = /^a[1-4](6469706673|65627a7a723[01]|64736f6c63|6c6578706572696d656e74616c)/;
const NO_ADDRESS = "0".repeat(40);

/** Whether deployed code is this contract's, whatever its immutables, libraries and metadata. */
export function matchesCode(contract: Contract, runtimeCode: Hex): boolean {
  return compareCode(contract, runtimeCode) !== "none";
}

/** `exact` when the metadata is the same too, and with it the source to the letter. */
export function compareCode(contract: Contract, runtimeCode: Hex): "exact" | "metadata" | "none" {
  const ours = contract.runtime.object.slice(2);
  const body = withoutMetadata(ours);
  const found = runtimeCode.slice(2).toLowerCase();
  if (ours === "" || withoutMetadata(found).length !== body.length) return "none";

  const { links, immutables } = contract.runtime;
  const holes = [...Object.values(links).flat(), ...immutables];
  // A library's code starts by pushing its own address.
  if (contract.kind === "library" && ours.startsWith(`73${NO_ADDRESS}`)) {
    holes.push({ start: 1, length: 20 });
  }
  const bytes = Buffer.from(found, "hex");
  for (const { start, length } of holes) bytes.subarray(start, start + length).fill(0);
  if (bytes.toString("hex") === ours) return "exact";

  for (const { index } of body.matchAll(EMBEDDED_HASH)) {
    if (index % 2 === 0) bytes.write(body.slice(index, index + 64), index / 2, "hex");
  }
  return bytes.toString("hex", 0, body.length / 2) === body ? "metadata" : "none";
}

/** Where code holds a metadata hash: its own, and those of the contracts that it creates. */
export function metadataHashesIn(code: Hex): ByteRange[] {
  return [...code.slice(2).matchAll(EMBEDDED_HASH)]
    .filter(({ index }) => index % 2 === 0)
    .map(({ index }) => ({ start: index / 2, length: 32 }));
}

/** solc ends code with CBOR and its length in two bytes. */
function withoutMetadata(digits: string): string {
  const start = digits.length - 4 - 2 * Number.parseInt(digits.slice(-4), 16);
  return start > 0 && METADATA_START.test(digits.slice(start)) ? digits.slice(0, start) : digits;
}
