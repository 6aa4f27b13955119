import type { BlockHeader } from "../../chain/blocks.js";
import { encodeHeader, HEADER_FIELDS } from "../../chain/header-rlp.js";
import { hashDigits } from "../../primitives/hasher.js";

/** What nodes give with a block that is no part of its header. */
const BESIDE = ["hash", "size", "totalDifficulty", "transactions", "uncles", "withdrawals"];

export function hasStateRoot({ raw }: BlockHeader): boolean {
  return !/^(0x0*|undefined|null)$/.test(String(raw.stateRoot));
}

/** Whether it claims to be a header of Ethereum's form, and not of another chain or a later fork. */
export function hasOnlyKnownFields(header: BlockHeader): boolean {
  const isKnown = (name: string): boolean =>
    Object.hasOwn(HEADER_FIELDS, name) || BESIDE.includes(name);
  return hasStateRoot(header) && Object.keys(header.raw).every(isKnown);
}

/** Whether the header, with its state root, is the one that its hash stands for. */
export function headerHashes(header: BlockHeader): boolean {
  const digits = encodeHeader(header);
  return digits !== undefined && `0x${hashDigits(digits)}` === header.hash;
}
