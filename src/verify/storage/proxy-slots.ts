import { ADMIN_SLOT, BEACON_SLOT, IMPLEMENTATION_SLOT } from "../../chain/proxy.js";
import type { StorageLayout } from "../../solidity/types.js";

export const NO_LAYOUT: StorageLayout = { storage: [], types: {} };

const SLOTS = { implementation: IMPLEMENTATION_SLOT, beacon: BEACON_SLOT, admin: ADMIN_SLOT };

/** The layout with EIP-1967's slots as `eip1967.implementation`, `.beacon` and `.admin`. */
export function withProxySlots(layout: StorageLayout): StorageLayout {
  const first = BigInt(IMPLEMENTATION_SLOT);
  const members = Object.entries(SLOTS).map(([label, slot]) => ({
    label,
    slot: `${BigInt(slot) - first}`,
    offset: 0,
    type: "eip1967_address",
  }));
  const numberOfBytes = `${32n * (BigInt(ADMIN_SLOT) - first + 1n)}`;
  return {
    storage: [
      ...layout.storage,
      { label: "eip1967", slot: `${first}`, offset: 0, type: "eip1967" },
    ],
    types: {
      ...layout.types,
      eip1967: { label: "struct EIP1967", encoding: "inplace", numberOfBytes, members },
      eip1967_address: { label: "address", encoding: "inplace", numberOfBytes: "20" },
    },
  };
}
