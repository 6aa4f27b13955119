import { encodeRlp, integerDigits } from "../primitives/rlp.js";
import type { BlockHeader } from "./blocks.js";

/** In the order in which they are hashed. Each fork has appended its own. */
export const HEADER_FIELDS = {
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

/** The hex digits that its hash is of, unless a field is malformed. */
export function encodeHeader({ raw }: BlockHeader): string | undefined {
  const items: string[] = [];
  for (const [name, kind] of Object.entries(HEADER_FIELDS)) {
    const value = raw[name];
    if (value === undefined || value === null) continue;
    if (typeof value !== "string" || !/^0x[0-9a-f]*$/i.test(value)) return undefined;
    const digits = value.slice(2).toLowerCase();
    items.push(kind === "number" ? integerDigits(BigInt(`0x0${digits}`)) : digits);
  }
  return encodeRlp(items);
}
