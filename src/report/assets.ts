import type { NetChange, Transfer } from "../debug/simulation.js";
import type { Address } from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";

export type Namer = (address: Address) => string;

export function transferLine(transfer: Transfer, name: Namer): string {
  return `${assetText(transfer, name)} from ${name(transfer.from)} to ${name(transfer.to)}`;
}

/** A line for each account. */
export function netChangeLines(changes: NetChange[], name: Namer): string[] {
  const byAccount = new Map<Address, string[]>();
  for (const change of changes) {
    const sign = change.amount.startsWith("-") ? "-" : "+";
    const size = {
      amount: change.amount.replace("-", ""),
      formatted: change.formatted?.slice(sign === "-" ? 1 : 0),
    };
    const texts = byAccount.get(change.address) ?? [];
    texts.push(sign + assetText({ ...change, ...size }, name));
    byAccount.set(change.address, texts);
  }
  return [...byAccount].map(([address, texts]) => `${name(address)}: ${texts.join(", ")}`);
}

type Asset = Pick<Transfer, "kind" | "token" | "symbol" | "amount" | "tokenId"> & {
  formatted?: string | undefined;
};

export function assetText(
  { kind, token, symbol, amount, formatted, tokenId }: Asset,
  name: Namer,
): string {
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
