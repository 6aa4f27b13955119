// An account as plain data, to put at another address or in another state.
import type { Address } from "../primitives/bytes.js";
import type { Evm } from "./evm.js";
import * as at from "./layout.js";
import type { Account } from "./types.js";

/** Unless `isWhole`, the slots that it does not name stay as they are where it is put. */
export type StorageCopy = { slots: Map<bigint, bigint>; isWhole: boolean };

export type AccountCopy = Account & StorageCopy;

/** Of a remote storage, the slots that have been changed, and those that this transaction has read. */
export function readStorageCopy({ core, world, source }: Evm, address: Address): StorageCopy {
  const id = world.storageId(address);
  const remote = id % 2 === 0 ? source : undefined;
  const slots = new Map<bigint, bigint>();
  for (const entry of world.entries(id)) {
    const [key, value] = [core.word(entry), core.word(entry + at.ENTRY_VALUE)];
    const isChanged = value !== (remote?.storage(address, key) ?? 0n);
    if (isChanged || world.isAccessed(entry)) slots.set(key, value);
  }
  const isCreated = core.long(world.find(address) + at.ACCOUNT_CREATED_IN) > 0n;
  return { slots, isWhole: id % 2 === 1 || isCreated };
}

export function readAccountCopy(evm: Evm, address: Address): AccountCopy {
  return { ...evm.account(address), ...readStorageCopy(evm, address) };
}

/** The changes go to the journal of the transaction that is open. */
export function writeStorageCopy({ core, world }: Evm, to: Address, copy: StorageCopy): void {
  if (copy.isWhole) core.exports.wipeStorage(world.find(to));
  for (const [key, value] of copy.slots) world.setStorage(to, key, value);
}

export function writeAccountCopy(evm: Evm, to: Address, copy: AccountCopy): void {
  evm.world.change(to, copy);
  writeStorageCopy(evm, to, copy);
}
