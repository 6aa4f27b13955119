import type { PinnedBlock } from "../state/pinned-block.js";

/** The coinbase of every OP Stack block. */
const SEQUENCER_FEE_VAULT = "0x4200000000000000000000000000000000000011";

const BY_CHAIN: [chainIds: bigint[], name: string, rules: string][] = [
  [[137n, 80002n], "Polygon", "its logs of native transfers and fees, and its state syncs"],
  [[56n, 97n], "BNB Chain", "its own precompiles and system transactions"],
  [[43114n, 43113n], "Avalanche", "its own precompiles and gas rules"],
  [[534352n, 534351n], "Scroll", "its L1 fee and changed instructions"],
  [[1284n, 1285n], "Moonbeam", "its own precompiles and gas rules"],
  [[1329n, 1328n], "Sei", "its own precompiles and gas rules"],
  [[143n, 10143n], "Monad", "its own precompiles and gas rules"],
  [[999n], "HyperEVM", "its own precompiles"],
];

/** A warning if the chain is one that is known to depart from Ethereum's rules. */
export function foreignRules({ header, environment }: PinnedBlock): string[] {
  const warn = (name: string, rules: string): string[] => [
    `This chain (${name}) has rules that cupel does not model: ${rules}. Ethereum's were used.`,
  ];
  if (header.raw.l1BatchNumber !== undefined) return warn("ZKsync", "its own virtual machine");
  if (header.raw.sendRoot !== undefined) {
    return warn("Arbitrum", "its own precompiles, Stylus, and gas for L1 data");
  }
  if (environment.block.coinbase === SEQUENCER_FEE_VAULT) {
    return warn("OP Stack", "the L1 and operator fees");
  }
  const known = BY_CHAIN.find(([chainIds]) => chainIds.includes(environment.chainId));
  return known ? warn(known[1], known[2]) : [];
}
