import type { StorageLayout } from "../project/types.js";

/** keccak256("eip1967.proxy.implementation") - 1 */
export const IMPLEMENTATION_SLOT =
  "0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc";
/** keccak256("eip1967.proxy.beacon") - 1 */
export const BEACON_SLOT = "0xa3f0ad74e5423aebfd80d3ef4346578335a9a72aeaee59ff6cb3582b35133d50";
/** keccak256("eip1967.proxy.admin") - 1 */
export const ADMIN_SLOT = "0xb53127684a568b3173ae13b9f8a6016e243e63b6e8ee1178d6a717850b5d6103";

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

/** These slots alone, which any address has, whatever its code. */
export const PROXY_LAYOUT = withProxySlots(NO_LAYOUT);
