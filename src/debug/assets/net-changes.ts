import { inUnits } from "../../abi/format.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { groupBy } from "../../primitives/group-by.js";
import type { NetChange, Transfer } from "../simulation.js";

/** What each account gained or lost of each asset. The zero address only mints and burns tokens. */
export function netChanges(transfers: Iterable<Transfer>): NetChange[] {
  const sums = new Map<string, { transfer: Transfer; address: Transfer["to"]; sum: bigint }>();
  for (const transfer of transfers) {
    const { kind, token, tokenId, from, to } = transfer;
    const amount = BigInt(transfer.amount ?? 1);
    for (const [address, change] of [[from, -amount] as const, [to, amount] as const]) {
      if (token && BigInt(address) === 0n) continue;
      const key = [address, kind, token, tokenId].join();
      sums.set(key, { transfer, address, sum: (sums.get(key)?.sum ?? 0n) + change });
    }
  }
  const changes = [...sums.values()].filter(({ sum }) => sum !== 0n);
  const byAccount = groupBy(changes, ({ address }) => address);
  return [...byAccount.values()].flat().map(({ transfer, address, sum }) => {
    const { kind, token, symbol, decimals, tokenId } = transfer;
    const [sign, size] = sum < 0n ? ["-", -sum] : ["", sum];
    return {
      address: checksumAddress(address),
      kind,
      ...(token && { token }),
      ...(symbol && { symbol }),
      ...(tokenId && { tokenId }),
      amount: `${sum}`,
      ...(decimals !== undefined && { formatted: sign + inUnits(`${size}`, decimals) }),
    };
  });
}
