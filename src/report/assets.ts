import type { NetChange, Transfer } from "../debug/simulation.js";
import type { Address } from "../primitives/bytes.js";
import { groupBy } from "../primitives/group-by.js";
import { count } from "../primitives/wording.js";

export type Namer = (address: Address) => string;

export function transferLine(transfer: Transfer, name: Namer): string {
  return `${assetText(transfer, name)} from ${name(transfer.from)} to ${name(transfer.to)}`;
}

/** A line for each account. */
export function netChangeLines(changes: NetChange[], name: Namer): string[] {
  const text = (change: NetChange): string =>
    (change.amount.startsWith("-") ? "-" : "+") + assetText(withoutSign(change), name);
  const byAccount = groupBy(changes, ({ address }) => address);
  return [...byAccount].map(([address, own]) => `${name(address)}: ${own.map(text).join(", ")}`);
}

export function withoutSign(change: NetChange): NetChange {
  const { amount, formatted } = change;
  return { ...change, amount: amount.replace("-", ""), formatted: formatted?.replace("-", "") };
}

export function assetText(moved: Transfer | NetChange, name: Namer): string {
  const { kind, token, symbol, amount, formatted, tokenId } = moved;
  if (!token) {
    // Below a millionth of an ether the zeros are harder to count than the wei.
    const isDust = BigInt(amount ?? 0) < 10n ** 12n;
    return isDust ? `${amount} wei` : `${formatted} ${symbol ?? "ether"}`;
  }
  const asset = symbol ? `${symbol} (${name(token)})` : name(token);
  if (kind === "erc721") return `NFT ${tokenId} of ${asset}`;
  if (kind === "erc1155") return `${amount} of token ${tokenId} of ${asset}`;
  return `${formatted ?? `${count(BigInt(amount ?? 0), "unit")} of`} ${asset}`;
}
