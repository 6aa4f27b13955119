import {
  type Address,
  checksumAddress,
  type Hex,
  MAX_WORD,
  wordToHex,
} from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { Node } from "../node.js";
import { unlessRefused } from "../rpc/rpc.js";
import { storageAt } from "../storage.js";

/** A view of a token that returns a number. */
export type Getter = { token: Address; name: string; data: Hex };

/** Some bits of a slot that hold a number. */
export type StoredNumber = { address: Address; slot: bigint; shift: bigint; mask: bigint };

const MAX_CANDIDATES = 64;
/** No two runs of its bytes are alike, so a result tells which run it came from. */
const PATTERN = 0x0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20n;

export function balanceGetter(token: Address, owner: Address): Getter {
  return { token, name: "balanceOf", data: `0x70a08231${wordToHex(BigInt(owner)).slice(2)}` };
}

export function supplyGetter(token: Address): Getter {
  return { token, name: "totalSupply", data: "0x18160ddd" };
}

export async function readNumber(node: Node, getter: Getter, task?: Task): Promise<bigint> {
  const value = await ask(node, getter, undefined, task);
  if (value !== undefined) return value;
  const message = `${getter.name} of ${checksumAddress(getter.token)} does not return a number. Check that token is an ERC-20 contract on this chain.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

/**
 * Where a getter's number is stored, whatever the layout: each slot that it reads is overridden in
 * a call, which changes nothing on the chain, until it returns `wanted`.
 */
export async function findStoredNumber(
  node: Node,
  getter: Getter,
  { current, wanted }: { current: bigint; wanted: bigint },
  task?: Task,
): Promise<StoredNumber> {
  const subject = `${getter.name} of ${checksumAddress(getter.token)}`;
  for (const { address, slot } of await slotsRead(node, getter, task)) {
    const tryWord = (word: bigint): Promise<bigint | undefined> =>
      ask(node, getter, { [address]: { stateDiff: { [wordToHex(slot)]: wordToHex(word) } } }, task);
    const word = await storageAt(node, address, "latest", task)(slot);
    const field = await probeField(tryWord);
    if (field && wanted > field.mask) {
      const message = `${subject} is stored in ${field.mask.toString(2).length} bits, which ${wanted} does not fit. Give ${field.mask} at most.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    // A getter that does sums with the number may overflow on the probes, yet return it unchanged.
    const isWhole = !field && word === current && (await tryWord(word + 1n)) === word + 1n;
    if (!field && !isWhole) continue;
    const place = { address, slot, ...(field ?? { shift: 0n, mask: MAX_WORD }) };
    if ((await tryWord(withNumber(word, place, wanted))) === wanted) return place;
  }
  const message = `${subject} is computed, not stored, as in a rebasing token. Set its variables with storage, or impersonate a holder and transfer.`;
  throw new CupelError("UNSUPPORTED", message);
}

export function withNumber(word: bigint, { shift, mask }: StoredNumber, value: bigint): bigint {
  return (word & ~(mask << shift)) | (value << shift);
}

/** The bits of the slot that the getter returns as they are: a balance may share it with flags. */
async function probeField(
  tryWord: (word: bigint) => Promise<bigint | undefined>,
): Promise<{ shift: bigint; mask: bigint } | undefined> {
  const mask = await tryWord(MAX_WORD);
  if (mask === undefined || mask < 0xffn || (mask & (mask + 1n)) !== 0n) return undefined;
  const seen = await tryWord(PATTERN);
  for (let shift = 0n; mask << shift <= MAX_WORD; shift++) {
    if (((PATTERN >> shift) & mask) === seen) return { shift, mask };
  }
  return undefined;
}

async function slotsRead(
  node: Node,
  { token, data }: Getter,
  task?: Task,
): Promise<{ address: Address; slot: bigint }[]> {
  type Reply = { accessList?: { address?: unknown; storageKeys?: unknown[] }[] } | null;
  const params = [{ to: token, data }, "latest"];
  const reply = await node.request<Reply>("eth_createAccessList", params, task);
  if (!Array.isArray(reply?.accessList)) throw node.malformed("eth_createAccessList", "a list");
  const slots = reply.accessList.flatMap(({ address, storageKeys = [] }) =>
    storageKeys.map((key) => ({
      address: node.toBytes(address, "an access list's address", 20),
      slot: node.toQuantity(key, "an access list's slot"),
    })),
  );
  // A balance is at a hash. Small slots go last, as one may be a term that every balance shares.
  return slots.sort((a, b) => (a.slot > b.slot ? -1 : 1)).slice(0, MAX_CANDIDATES);
}

async function ask(
  node: Node,
  { token, data }: Getter,
  overrides: object | undefined,
  task?: Task,
): Promise<bigint | undefined> {
  const params = [{ to: token, data }, "latest", ...(overrides ? [overrides] : [])];
  const result = await node.bytes("eth_call", params, task).catch(unlessRefused);
  return result && result.length >= 66 ? BigInt(result.slice(0, 66)) : undefined;
}
