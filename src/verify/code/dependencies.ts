import { decodeFacets, FACETS_CALL } from "../../chain/diamond.js";
import { canDelegate } from "../../chain/proxy.js";
import { type Address, checksumAddress, type Hex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { stripMetadata } from "../../project/bytecode/metadata.js";
import type { Contract } from "../../project/types.js";
import { STRANGER } from "../replay.js";
import { valuesAt } from "./compare-bytes.js";
import { listPlaceholders, type Placeholder } from "./placeholders.js";
import {
  delegationAfter,
  isDelegated,
  isPlainForwarder,
  type Layers,
  probe,
  type Site,
} from "./proxy.js";

/** Some diamonds' loupes take millions. */
const LOUPE_GAS = 30_000_000n;

/** Code outside a contract's layers that decides what it does. A check without it is not whole. */
export type Dependency = { address: Address; role: "beacon" | "delegate" | "adviser" } | Library;

type Library = { address: Address; role: "library"; id: string; name: string };

/** What the layers name, and what a call is seen to run before it is delegated for the last time. */
export async function findDependencies(site: Site, layers: Layers): Promise<Dependency[]> {
  const { hops, target } = layers;
  const onward = await delegationAfter(site, layers);
  const found: Dependency[] = [];
  for (const hop of [...hops, onward]) {
    if (hop?.by === "beacon") found.push({ address: hop.beacon, role: "beacon" });
  }
  if (onward) found.push({ address: onward.implementation, role: "delegate" });

  // A slot can be a decoy, a beacon can be a proxy, and a proxy can have a slot of its own.
  const mayDelegate = canDelegate(stripMetadata(target.code));
  const mayHideMore = mayDelegate || !hops.every(isPlainForwarder);
  const frames = mayHideMore ? await probe(site) : [];
  const last = frames.findLastIndex((frame) => isDelegated(site, frame));
  const known = [target, ...hops.map(({ proxy }) => proxy)];
  const seen = frames.slice(0, last + 1).map((frame): Dependency => {
    return { address: frame.codeAddress, role: isDelegated(site, frame) ? "delegate" : "adviser" };
  });
  for (const dependency of [...seen, ...(mayDelegate ? await listFacets(site) : [])]) {
    const { address } = dependency;
    if ([...known, ...found].some((one) => one.address === address)) continue;
    if ((await site.block.account(address)).code !== "0x") found.push(dependency);
  }
  return found;
}

/** What a diamond's loupe lists, and the loupe itself: the list is only as good as that code. */
async function listFacets(site: Site): Promise<Dependency[]> {
  const frames = await site.replay.call(STRANGER, site.account.address, FACETS_CALL, LOUPE_GAS);
  const loupe = frames.filter((frame) => isDelegated(site, frame)).map((it) => it.codeAddress);
  const listed = frames[0]?.lasts ? decodeFacets(frames[0].output).map((it) => it.address) : [];
  return [...loupe, ...listed].map((address) => ({ address, role: "delegate" }));
}

export function librariesIn(placeholders: Placeholder[], code: Hex): Library[] {
  return placeholders
    .filter(({ kind }) => kind === "library")
    .flatMap(({ id, name, ranges }) =>
      valuesAt(code, ranges).map((address): Library => ({ address, role: "library", id, name })),
    );
}

/** Those that solc linked, as the project's settings asked, and those whose addresses the code was given. */
export function listLinkedLibraries({ runtime, linkedAt = {} }: Contract, code: Hex): Library[] {
  const stated = Object.entries(linkedAt).map(([id, address]): Library => {
    return { address, role: "library", id, name: sanitize(id.slice(id.lastIndexOf(":") + 1)) };
  });
  return [...stated, ...librariesIn(listPlaceholders(runtime), code)];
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
