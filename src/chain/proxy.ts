import { Op } from "../evm/enums.js";
import { nextPc } from "../evm/opcodes.js";
import { type Address, type Hex, hexToBuffer, wordToAddress } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { BEACON_SLOT, IMPLEMENTATION_SLOT } from "../storage-layout/proxy-slots.js";
import { type BlockId, blockParameter } from "./blocks.js";
import { delegateIn } from "./delegation.js";
import type { Node } from "./node.js";
import { unlessRefused } from "./rpc/rpc.js";

/** keccak256("PROXIABLE"), of EIP-1822 */
export const PROXIABLE_SLOT = "0xc5f16f0fcc639fa48a6947836d9850f504798523bf8c9a3a87d5876cf622bcf7";
/** `implementation()`, which a beacon answers */
export const IMPLEMENTATION_CALL = "0x5c60da1b";

/** EIP-1167, whose PUSH may be shorter for an address with leading zeros. Arguments may follow. */
const MINIMAL_PROXY =
  /^0x363d3d373d3d3d363d([67][0-9a-f])((?:[0-9a-f]{2}){1,20}?)5af43d82803e903d9160[0-9a-f]{2}57fd5bf3/;

/**
 * The contract whose code a proxy runs, in lower case, or nothing if it is no proxy that we know:
 * EIP-1167, EIP-1967 (direct or by beacon), EIP-1822 or an EIP-7702 delegation. It follows one step.
 * Behind another proxy, code reads the slots of that one, which is then the `owner`.
 */
export async function fetchImplementation(
  node: Node,
  address: Address,
  block: BlockId = "latest",
  task?: Task,
  owner: Address = address,
): Promise<Address | undefined> {
  const at = blockParameter(block);
  const code = await node.bytes("eth_getCode", [address, at], task);
  const fixed = targetInCode(code);
  if (fixed) return fixed;
  // Anyone can write to these slots; code that never delegates is no proxy whatever they hold.
  if (!canDelegate(code)) return undefined;

  const [direct, beacon, proxiable] = await Promise.all(
    [IMPLEMENTATION_SLOT, BEACON_SLOT, PROXIABLE_SLOT].map(async (slot) =>
      addressIn(await node.request("eth_getStorageAt", [owner, slot, at], task)),
    ),
  );
  if (direct || !beacon) return direct ?? proxiable;
  const call = { from: owner, to: beacon, data: IMPLEMENTATION_CALL };
  return addressIn(await node.request("eth_call", [call, at], task).catch(unlessRefused));
}

export function targetInCode(code: Hex): Address | undefined {
  const delegate = delegateIn(code);
  if (delegate) return delegate;
  const [, push, target] = MINIMAL_PROXY.exec(code) ?? [];
  if (!push || !target || Number.parseInt(push, 16) - Op.PUSH0 !== target.length / 2)
    return undefined;
  return `0x${target.padStart(40, "0")}`;
}

export function canDelegate(code: Hex): boolean {
  const bytes = hexToBuffer(code);
  for (let pc = 0; pc < bytes.length; pc = nextPc(bytes, pc)) {
    if (bytes[pc] === Op.DELEGATECALL) return true;
  }
  return false;
}

export function addressIn(word: unknown): Address | undefined {
  if (typeof word !== "string" || !/^0x[0-9a-f]{1,64}$/i.test(word)) return undefined;
  const value = BigInt(word);
  if (value === 0n || value >> 160n !== 0n) return undefined;
  return wordToAddress(value);
}
