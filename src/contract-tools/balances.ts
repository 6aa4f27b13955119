import { netChanges } from "../debug/assets/net-changes.js";
import type { NetChange, Transfer } from "../debug/simulation.js";

/** `change` is signed, and in the smallest unit. */
export type BalanceChange = Omit<NetChange, "address" | "amount"> & {
  account: string;
  change: string;
};

/** The net changes of a simulation, under the names that a write tool's result has. */
export function balanceChanges(transfers: readonly Transfer[]): BalanceChange[] {
  return netChanges(transfers).map(({ address, amount, ...asset }) => ({
    account: address,
    ...asset,
    change: amount,
  }));
}
