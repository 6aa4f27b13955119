// Names that tell a campaign's contracts apart where several are of one kind: `Token#1`, `Token#2`.

import { type Address, checksumAddress } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { formatSome } from "../primitives/wording.js";

type Named = { address: Address; contract: string };

const IMPLEMENTATION = "#implementation";
const MAX_LISTED = 20;

/** The contract's own name, of which `instance` is one. */
export function stripInstanceSuffix(instance: string): string {
  return instance.replace(/#\w*$/, "");
}

export function isImplementation(instance: string): boolean {
  return instance.includes(IMPLEMENTATION);
}

/**
 * What each goes by. `main` keeps its name, and so does a single proxy beside the code behind it,
 * which is among `implementations`.
 */
export function instanceNames(
  contracts: Named[],
  main: Address,
  implementations: ReadonlySet<Address>,
): string[] {
  const mainFirst = contracts.toSorted((a, b) => +(b.address === main) - +(a.address === main));
  const addresses = new Map<string, Set<Address>>();
  for (const { address, contract } of mainFirst)
    addresses.set(contract, (addresses.get(contract) ?? new Set<Address>()).add(address));
  return contracts.map(({ address, contract }) => {
    const namesakes = [...(addresses.get(contract) ?? [])];
    if (address === main || namesakes.length === 1) return contract;
    const isBehind = (one: Address): boolean => one !== main && implementations.has(one);
    const peers = namesakes.filter((one) => isBehind(one) === isBehind(address));
    const number = peers.length > 1 ? `${peers.indexOf(address) + 1}` : "";
    if (isBehind(address)) return contract + IMPLEMENTATION + number;
    return number ? `${contract}#${number}` : contract;
  });
}

/** Each name once, with its address. */
export function listInstances(named: Named[]): string {
  const places = new Map(named.map(({ contract, address }) => [contract, address]));
  return formatSome(
    [...places],
    MAX_LISTED,
    ([contract, address]) => `${sanitize(contract, 80)} at ${checksumAddress(address)}`,
  );
}

/** Says where the contracts are that share a name, if any do. */
export function noteOnInstances(named: Named[]): string | undefined {
  const marked = named.filter(({ contract }) => contract !== stripInstanceSuffix(contract));
  if (marked.length === 0) return undefined;
  const kinds = new Set(marked.map(({ contract }) => stripInstanceSuffix(contract)));
  const list = listInstances(
    named.filter(({ contract }) => kinds.has(stripInstanceSuffix(contract))),
  );
  const hasProxy = marked.some(({ contract }) => isImplementation(contract));
  const aside = hasProxy ? " An implementation is called directly, on its own storage." : "";
  return `Contracts that share a name: ${list}.${aside}`;
}
