import {
  addressIn,
  BEACON_SLOT,
  canDelegate,
  IMPLEMENTATION_CALL,
  IMPLEMENTATION_SLOT,
  PROXIABLE_SLOT,
  targetInCode,
} from "../../chain/proxy.js";
import { checksumAddress, toWord } from "../../decode/hex.js";
import type { Address, Hex } from "../../evm/types.js";
import { Doubt } from "../doubt.js";
import { isRefusal } from "../proof/get-proof.js";
import type { ProvedAccount, ProvedBlock } from "../proof/proved-block.js";
import type { Replay } from "../replay.js";

const STRANGER: Address = "0x00000000000000000000000000000000c09e1c09";

/** Where a proxy says that it delegates. Only its code tells whether it does. */
export type Delegation = { implementation: Address } & (
  | { by: "code" }
  | { by: "slot"; slot: bigint }
  | { by: "beacon"; beacon: Address }
);

/** As `implementationOf`, but from proved state. */
export async function delegationOf(
  block: ProvedBlock,
  { address, code, storage }: ProvedAccount,
): Promise<Delegation | undefined> {
  const fixed = targetInCode(code);
  if (fixed) return { implementation: fixed, by: "code" };
  if (!canDelegate(code)) return undefined;

  const addressAt = async (slot: string): Promise<Address | undefined> =>
    addressIn(toWord(await storage.read(BigInt(slot))));
  await storage.open([IMPLEMENTATION_SLOT, PROXIABLE_SLOT, BEACON_SLOT].map(BigInt));
  for (const slot of [IMPLEMENTATION_SLOT, PROXIABLE_SLOT]) {
    const implementation = await addressAt(slot);
    if (implementation) return { implementation, by: "slot", slot: BigInt(slot) };
  }
  const beacon = await addressAt(BEACON_SLOT);
  if (!beacon) return undefined;
  const call = { from: address, to: beacon, data: IMPLEMENTATION_CALL };
  const answer = await block.node
    .request("eth_call", [call, block.stateParameter], block.task)
    .catch((error) => {
      if (!isRefusal(error)) throw error;
    });
  const implementation = addressIn(answer);
  return implementation && { implementation, by: "beacon", beacon };
}

/** What a check of the implementation's code leaves open. */
export function uncheckedBehind(delegation: Delegation): string[] {
  const own = `The implementation's own storage, at ${checksumAddress(delegation.implementation)}.`;
  if (delegation.by !== "beacon") return [own];
  const beacon = checksumAddress(delegation.beacon);
  return [
    own,
    `The beacon at ${beacon}: which implementation it names is the node's word. Verify it too.`,
  ];
}

/** The code that runs for an address: its own if that `isWanted` or is no proxy, else what is behind. */
export async function layersOf(
  block: ProvedBlock,
  outermost: ProvedAccount,
  isWanted: (code: Hex) => boolean = () => false,
): Promise<{ target: ProvedAccount; delegation?: Delegation }> {
  const delegation = isWanted(outermost.code) ? undefined : await delegationOf(block, outermost);
  if (!delegation) return { target: outermost };
  return { target: await block.contract(delegation.implementation), delegation };
}

/** A slot can be a decoy, so a call is run to see where it really goes. */
export async function confirmDelegation(
  block: ProvedBlock,
  replay: Replay,
  { address, code, storage }: ProvedAccount,
  { implementation }: Delegation,
): Promise<void> {
  if (isPlainForwarder(code, implementation)) return;
  const call = { hash: "0x", from: STRANGER, to: address, input: "0xc09e1c09" } as const;
  const transactions = [{ ...call, value: 0n, gas: 1_000_000n, nonce: 0n }];
  const { number, timestamp } = block.header;
  let target: Address | undefined;
  await replay.run(
    { number: number + 1n, timestamp, transactions },
    ({ frames }) => {
      target = frames.find(({ kind }) => kind === "delegatecall")?.codeAddress;
      return true;
    },
    (owner, slot) => (owner === address ? storage.read(slot) : undefined),
  );
  if (target === implementation) return;
  const message = `The proxy at ${checksumAddress(address)} names ${checksumAddress(implementation)} as its implementation, but a call to it is delegated to ${target ? checksumAddress(target) : "no one"}. Read the proxy's code.`;
  throw new Doubt("unknown-proxy", message);
}

/** Whether code is EIP-1167's to the letter, or an EIP-7702 delegation. */
export function isPlainForwarder(code: Hex, implementation: Address): boolean {
  const target = implementation.slice(2);
  const minimal = `0x363d3d373d3d3d363d73${target}5af43d82803e903d91602b57fd5bf3`;
  return code === minimal || code === `0xef0100${target}`;
}
