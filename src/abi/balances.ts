import { ZERO_ADDRESS } from "../chain/node.js";
import type { Transfer } from "../debug/simulation.js";
import { inUnits } from "../debug/transfers.js";

export type BalanceChange = Pick<Transfer, "kind" | "token" | "tokenId" | "symbol"> & {
  account: string;
  /** Signed, in the smallest unit. */
  change: string;
  formatted?: string;
};

/** What each account gains or loses by some transfers. Gas is not among them. */
export function balanceChanges(transfers: readonly Transfer[]): BalanceChange[] {
  const totals = new Map<string, { account: string; transfer: Transfer; total: bigint }>();
  for (const transfer of transfers) {
    const { kind, token, tokenId, from, to, amount = 1 } = transfer;
    const sides = [[from, -BigInt(amount)] as const, [to, BigInt(amount)] as const];
    for (const [account, change] of sides) {
      // For a token, the zero address stands for minting and burning.
      if (token && account === ZERO_ADDRESS) continue;
      const key = [account, kind, token, tokenId].join();
      totals.set(key, { account, transfer, total: (totals.get(key)?.total ?? 0n) + change });
    }
  }
  return [...totals.values()].flatMap(({ account, transfer, total }) => {
    if (total === 0n) return [];
    const { kind, token, tokenId, symbol, decimals } = transfer;
    const [sign, size] = total < 0n ? ["-", -total] : ["", total];
    return {
      account,
      kind,
      ...(token && { token }),
      ...(tokenId && { tokenId }),
      ...(symbol && { symbol }),
      change: `${total}`,
      ...(decimals !== undefined && { formatted: sign + inUnits(`${size}`, decimals) }),
    };
  });
}
