import type { Authorization, Transaction } from "../../evm/types.js";
import { type Address, type Hex, hexToBytes, keccak } from "../../primitives/bytes.js";
import { decodeRlp, encodeRlp, type Item, integerDigits } from "../../primitives/rlp.js";
import { hashAuthorization, recoverSigner } from "./signatures.js";

/** `chainId` is absent from one that is valid on every chain. */
export type RawTransaction = { transaction: Transaction; chainId: bigint | undefined };

const DYNAMIC = "chainId nonce tip cap gas to value data accessList";

/** By type, the fields that come before the signature. */
const FIELDS = [
  "nonce cap gas to value data",
  "chainId nonce cap gas to value data accessList",
  DYNAMIC,
  `${DYNAMIC} blobCap blobHashes`,
  `${DYNAMIC} authorizations`,
].map((names) => names.split(" "));

class Malformed extends Error {}

function toDigits(item: Item | undefined, size?: number): string {
  if (typeof item !== "string") throw new Malformed("unexpected list");
  if (size !== undefined && item.length !== 2 * size) throw new Malformed("unexpected length");
  return item;
}

function toList(item: Item | undefined): Item[] {
  if (!Array.isArray(item)) throw new Malformed("unexpected string");
  return item;
}

function toNumber(item: Item | undefined): bigint {
  if (toDigits(item).length > 64) throw new Malformed("overflow");
  return BigInt(`0x0${item}`);
}

function toAddress(item: Item | undefined): Address {
  return `0x${toDigits(item, 20)}`;
}

function toAuthorization(item: Item): Authorization {
  const [chainId, address, nonce, yParity, r, s] = toList(item);
  const grant = { chainId: toNumber(chainId), address: toAddress(address), nonce: toNumber(nonce) };
  const signature = { yParity: toNumber(yParity), r: toNumber(r), s: toNumber(s) };
  return { ...grant, authority: recoverSigner(hashAuthorization(grant), signature) };
}

function parse(raw: Hex): RawTransaction {
  const first = Number.parseInt(raw.slice(2, 4), 16);
  const type = first < 0x80 ? first : 0;
  const names = FIELDS[type];
  if (!names) throw new Malformed("Unexpected type flag");
  const prefix = type > 0 ? raw.slice(0, 4) : "0x";
  const items = toList(decodeRlp(raw.slice(prefix.length)));
  if (items.length !== names.length + 3) throw new Malformed("Unexpected type flag");
  const fields = Object.fromEntries(names.map((name, index) => [name, items[index]]));
  const [v, r, s] = items.slice(-3).map(toNumber) as [bigint, bigint, bigint];

  // EIP-155 puts a legacy transaction's chain in `v`.
  const legacyChain = type === 0 && v >= 35n ? (v - 35n) / 2n : undefined;
  const protection = legacyChain === undefined ? [] : [integerDigits(legacyChain), "", ""];
  const digest = keccak(`${prefix}${encodeRlp([...items.slice(0, -3), ...protection])}` as Hex);
  const from = recoverSigner(digest, { yParity: type > 0 ? v : (v + 1n) % 2n, r, s });
  if (!from) throw new Malformed("invalid signature");
  const transaction = {
    from,
    to: fields.to === "" ? undefined : toAddress(fields.to),
    data: hexToBytes(`0x${toDigits(fields.data)}`),
    value: toNumber(fields.value),
    nonce: toNumber(fields.nonce),
    gasLimit: toNumber(fields.gas),
    maxFeePerGas: toNumber(fields.cap),
    maxPriorityFeePerGas: toNumber(fields.tip ?? fields.cap),
    accessList: toList(fields.accessList ?? []).map((entry) => {
      const [address, keys] = toList(entry);
      return { address: toAddress(address), storageKeys: toList(keys).map(toNumber) };
    }),
    blobHashes: type === 3 ? toList(fields.blobHashes).map(toNumber) : undefined,
    maxFeePerBlobGas: toNumber(fields.blobCap ?? ""),
    authorizations: type === 4 ? toList(fields.authorizations).map(toAuthorization) : undefined,
  };
  return { transaction, chainId: type > 0 ? toNumber(fields.chainId) : legacyChain };
}

/** A signed transaction as a node takes it, or why it is none, in the words that forge uses. */
export function parseRawTransaction(raw: Hex): RawTransaction | string {
  try {
    return parse(raw);
  } catch (error) {
    if (error instanceof Malformed) return error.message;
    throw error;
  }
}
