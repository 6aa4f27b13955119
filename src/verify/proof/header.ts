import type { BlockHeader } from "../../chain/blocks.js";
import { hashDigits } from "../../primitives/hasher.js";
import { encodeRlp, integerDigits } from "../../primitives/rlp.js";

/** In the order in which they are hashed. Each fork has appended its own. */
const FIELDS = {
  parentHash: "bytes",
  sha3Uncles: "bytes",
  miner: "bytes",
  stateRoot: "bytes",
  transactionsRoot: "bytes",
  receiptsRoot: "bytes",
  logsBloom: "bytes",
  difficulty: "number",
  number: "number",
  gasLimit: "number",
  gasUsed: "number",
  timestamp: "number",
  extraData: "bytes",
  mixHash: "bytes",
  nonce: "bytes",
  baseFeePerGas: "number",
  withdrawalsRoot: "bytes",
  blobGasUsed: "number",
  excessBlobGas: "number",
  parentBeaconBlockRoot: "bytes",
  requestsHash: "bytes",
} as const;
/** What nodes give with a block that is no part of its header. */
const BESIDE = ["hash", "size", "totalDifficulty", "transactions", "uncles", "withdrawals"];

export function hasStateRoot({ raw }: BlockHeader): boolean {
  return !/^(0x0*|undefined|null)$/.test(String(raw.stateRoot));
}

/** Whether it claims to be a header of Ethereum's form, and not of another chain or a later fork. */
export function hasOnlyKnownFields(header: BlockHeader): boolean {
  const isKnown = (name: string): boolean => Object.hasOwn(FIELDS, name) || BESIDE.includes(name);
  return hasStateRoot(header) && Object.keys(header.raw).every(isKnown);
}

/** Whether the header, with its state root, is the one that its hash stands for. */
export function headerHashes({ raw, hash }: BlockHeader): boolean {
  const items: string[] = [];
  for (const [name, kind] of Object.entries(FIELDS)) {
    const value = raw[name];
    if (value === undefined || value === null) continue;
    if (typeof value !== "string" || !/^0x[0-9a-f]*$/i.test(value)) return false;
    const digits = value.slice(2).toLowerCase();
    items.push(kind === "number" ? integerDigits(BigInt(`0x0${digits}`)) : digits);
  }
  return `0x${hashDigits(encodeRlp(items))}` === hash;
}
