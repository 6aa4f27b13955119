import { canDelegate } from "../../chain/proxy.js";
import { checksumAddress } from "../../decode/hex.js";
import type { Address, Hex } from "../../evm/types.js";
import { valuesAt } from "./compare-bytes.js";
import type { Hole } from "./holes.js";
import { withoutTrailer } from "./metadata.js";
import {
  delegationAfter,
  isBorrowed,
  isPlainForwarder,
  type Layers,
  probe,
  type Site,
} from "./proxy.js";

/** Code outside a contract's layers that decides what it does. A check without it is not whole. */
export type Dependency = { address: Address } & (
  | { role: "beacon" | "delegate" | "adviser" }
  | { role: "library"; id: string; name: string }
);

/** What the layers name, and what a call is seen to run before it is delegated for the last time. */
export async function dependenciesOf(site: Site, layers: Layers): Promise<Dependency[]> {
  const { hops, target } = layers;
  const onward = await delegationAfter(site, layers);
  const found: Dependency[] = [];
  for (const hop of [...hops, onward]) {
    if (hop?.by === "beacon") found.push({ address: hop.beacon, role: "beacon" });
  }
  if (onward) found.push({ address: onward.implementation, role: "delegate" });

  // A slot can be a decoy, a beacon can be a proxy, and a proxy can have a slot of its own.
  const mayHideMore = !hops.every(isPlainForwarder) || canDelegate(withoutTrailer(target.code));
  const frames = mayHideMore ? await probe(site) : [];
  const last = frames.findLastIndex((frame) => isBorrowed(site, frame));
  const known = [target, ...hops.map(({ proxy }) => proxy)];
  for (const frame of frames.slice(0, last + 1)) {
    const address = frame.codeAddress;
    if ([...known, ...found].some((one) => one.address === address)) continue;
    if ((await site.block.account(address)).code === "0x") continue;
    found.push({ address, role: isBorrowed(site, frame) ? "delegate" : "adviser" });
  }
  return found;
}

export function librariesIn(holes: Hole[], code: Hex): Dependency[] {
  return holes
    .filter(({ kind }) => kind === "library")
    .flatMap(({ id, name, ranges }) =>
      valuesAt(code, ranges).map((address): Dependency => ({ address, role: "library", id, name })),
    );
}

/** Names its code, in a phrase that starts a sentence. */
export function describeDependency(dependency: Dependency): string {
  const place = checksumAddress(dependency.address);
  switch (dependency.role) {
    case "beacon":
      return `The code of the beacon at ${place}, which could name another implementation for other callers`;
    case "adviser":
      return `The code at ${place}, which has a say in where calls are delegated`;
    case "delegate":
      return `The code that it delegates to, at ${place}`;
    case "library":
      return `The code of the library ${dependency.name} at ${place}`;
  }
}
