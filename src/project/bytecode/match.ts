import { bytesToHex, type Hex, hexToBuffer, ZERO_ADDRESS } from "../../primitives/bytes.js";
import type { Contract } from "../types.js";
import { findMetadataHashes, stripMetadata } from "./metadata.js";

/** Whether deployed code is this contract's, whatever its immutables, libraries and metadata. */
export function matchesCode(contract: Contract, runtimeCode: Hex): boolean {
  return compareCode(contract, runtimeCode) !== "none";
}

/** `exact` when the metadata is the same too, and with it the source to the letter. */
export function compareCode(contract: Contract, runtimeCode: Hex): "exact" | "metadata" | "none" {
  const ours = contract.runtime.object;
  const body = stripMetadata(ours);
  const found = runtimeCode.toLowerCase() as Hex;
  if (ours === "0x" || stripMetadata(found).length !== body.length) return "none";

  const { links, immutables } = contract.runtime;
  const placeholders = [...Object.values(links).flat(), ...immutables];
  // A library's code starts by pushing its own address.
  if (contract.kind === "library" && ours.startsWith(`0x73${ZERO_ADDRESS.slice(2)}`)) {
    placeholders.push({ start: 1, length: 20 });
  }
  const bytes = hexToBuffer(found);
  for (const { start, length } of placeholders) bytes.subarray(start, start + length).fill(0);
  if (bytesToHex(bytes) === ours) return "exact";

  const expected = hexToBuffer(body);
  for (const { start, length } of findMetadataHashes(body)) {
    expected.copy(bytes, start, start, start + length);
  }
  return expected.equals(bytes.subarray(0, expected.length)) ? "metadata" : "none";
}
