import {
  addressIn,
  canDelegate,
  IMPLEMENTATION_CALL,
  PROXIABLE_SLOT,
  targetInCode,
} from "../../chain/proxy.js";
import { type Address, checksumAddress, type Hex, wordToHex } from "../../primitives/bytes.js";
import { stripMetadata } from "../../project/bytecode/metadata.js";
import { BEACON_SLOT, IMPLEMENTATION_SLOT } from "../../storage-layout/proxy-slots.js";
import type { Frame } from "../../trace/trace.js";
import { Inconclusive } from "../inconclusive.js";
import type { ProvedAccount, ProvedBlock } from "../proof/proved-block.js";
import { type HistoryReplay, STRANGER } from "../replay.js";

const MAX_PROXIES = 4;
const NO_FUNCTION = "0xc09e1c09";

/** The storage on which all layers run, and the means to read and call it. */
export type Site = { block: ProvedBlock; replay: HistoryReplay; account: ProvedAccount };

/** Where a proxy says that it delegates. Only its code tells whether it does. */
type Delegation = { implementation: Address } & (
  | { by: "code" }
  | { by: "slot"; slot: bigint }
  | { by: "beacon"; beacon: Address }
);
export type Hop = Delegation & { proxy: ProvedAccount };

/** The proxies that a call passes, outermost first, and the code behind them. */
export type Layers = { hops: Hop[]; target: ProvedAccount };

/** Follows proxies from an address, until code `isWanted` or is no proxy. */
export async function followProxies(
  site: Site,
  isWanted: (layers: Layers) => boolean = () => false,
): Promise<Layers> {
  const layers: Layers = { hops: [], target: site.account };
  while (layers.hops.length < MAX_PROXIES && !isWanted(layers)) {
    const next = await delegationAfter(site, layers);
    if (!next) break;
    layers.hops.push({ ...next, proxy: layers.target });
    layers.target = await site.block.contract(next.implementation);
  }
  return layers;
}

export async function delegationAfter(
  site: Site,
  { hops, target }: Layers,
): Promise<Delegation | undefined> {
  const fixed = targetInCode(target.code);
  if (fixed) return { implementation: fixed, by: "code" };
  if (!canDelegate(stripMetadata(target.code))) return undefined;
  for await (const delegation of namedInStorage(site)) {
    if (hops.length === 0) return delegation;
    if (hops.some(({ implementation }) => implementation === delegation.implementation)) continue;
    // An implementation may have DELEGATECALL for other ends, such as its own upgrade.
    const route = await getRoute(site, hops.length + 1);
    if (route.includes(delegation.implementation)) return delegation;
  }
  return undefined;
}

async function* namedInStorage({ replay, account }: Site): AsyncGenerator<Delegation> {
  const { address, storage } = account;
  const addressAt = async (slot: string): Promise<Address | undefined> =>
    addressIn(wordToHex(await storage.read(BigInt(slot))));
  await storage.open([IMPLEMENTATION_SLOT, PROXIABLE_SLOT, BEACON_SLOT].map(BigInt));
  for (const slot of [IMPLEMENTATION_SLOT, PROXIABLE_SLOT]) {
    const implementation = await addressAt(slot);
    if (implementation) yield { implementation, by: "slot", slot: BigInt(slot) };
  }
  const beacon = await addressAt(BEACON_SLOT);
  if (!beacon) return;
  const [answer] = await replay.call(address, beacon, IMPLEMENTATION_CALL);
  const implementation = answer?.lasts ? addressIn(answer.output) : undefined;
  if (implementation) yield { implementation, by: "beacon", beacon };
}

/** The frames of a stranger's call of a function that no contract has. */
export function probe({ replay, account }: Site): Promise<Frame[]> {
  return replay.call(STRANGER, account.address, NO_FUNCTION);
}

/** Whether a frame runs another's code on the site's storage. */
export function isDelegated({ account }: Site, frame: Frame): boolean {
  return frame.address === account.address && frame.codeAddress !== account.address;
}

/** Whose code a stranger's call runs on the storage, down to some depth. */
async function getRoute(site: Site, depth: number): Promise<Address[]> {
  const frames = await probe(site);
  const deepest = (frames[0]?.depth ?? 0) + depth;
  return frames
    .filter((frame) => isDelegated(site, frame) && frame.depth <= deepest)
    .map(({ codeAddress }) => codeAddress);
}

/** A slot can be a decoy, so a call is run to see where it really goes. */
export async function confirmRoute(site: Site, { hops }: Layers): Promise<void> {
  if (hops.every(isPlainForwarder)) return;
  const list = (addresses: Address[]): string => addresses.map(checksumAddress).join(", then ");
  const named = list(hops.map(({ implementation }) => implementation));
  const taken = list(await getRoute(site, hops.length));
  if (named === taken) return;
  const message = `The proxy at ${checksumAddress(site.account.address)} names ${named} as its implementation, but a call to it is delegated to ${taken || "no one"}. Read the proxy's code.`;
  throw new Inconclusive("unknown-proxy", message);
}

/** Whether a proxy's code is EIP-1167's to the letter, or an EIP-7702 delegation. */
export function isPlainForwarder({ proxy: { code }, implementation }: Hop): boolean {
  return code === forwarderTo(implementation) || code === `0xef0100${implementation.slice(2)}`;
}

/** EIP-1167's code. */
export function forwarderTo(target: Address): Hex {
  return `0x363d3d373d3d3d363d73${target.slice(2)}5af43d82803e903d91602b57fd5bf3`;
}

/** What a check of the code of these layers leaves open. */
export function uncheckedAround(layers: Layers): string[] {
  const lines = layers.hops.flatMap((hop) => [
    `The implementation's own storage, at ${checksumAddress(hop.implementation)}.`,
    ...(hop.by === "beacon"
      ? [`Who can change the beacon at ${checksumAddress(hop.beacon)}. Verify it too.`]
      : []),
    ...(hop.proxy.code.startsWith("0xef0100")
      ? ["Who holds the key of this account (EIP-7702), and so can replace its code."]
      : []),
  ]);
  if (canDelegate(stripMetadata(layers.target.code))) {
    lines.push("Any code not listed as checked that it runs on this storage with DELEGATECALL.");
  }
  return lines;
}
