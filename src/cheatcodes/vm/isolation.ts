// Foundry's `isolate`, under which each call of a test is a transaction, and the cheatcodes that
// say what is warm.
import { FIELDS } from "../../evm/controls.js";
import { Kind } from "../../evm/enums.js";
import { isolateFrame } from "../../evm/inner-transaction.js";
import { MAX_TRANSACTION_GAS } from "../../evm/validate-transaction.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { CheatcodeRevert } from "../cheatcode-revert.js";
import type { CheatcodeTable, Vm } from "../vm.js";

const INVALID_TRANSACTION = new CheatcodeRevert(new Uint8Array());

/** forge has such a transaction pay nothing, and its code sees that. */
export function waiveFees(vm: Vm): () => void {
  const { controls } = vm;
  const before = [FIELDS.baseFee, FIELDS.gasPrice].map(
    (field) => [field, controls.word(field)] as const,
  );
  if (controls.word(FIELDS.baseFee) !== 0n) vm.changeBlock();
  for (const [field] of before) controls.copy(field, controls.place(0n));
  return () => {
    for (const [field, value] of before) controls.copy(field, controls.place(value));
  };
}

/** A static call is no transaction, but finds everything cold and leaves it so. `console.log` is one. */
export function coolForStaticCall({ controls, evm }: Vm, frame: number): void {
  const isOwn = controls.depth(frame) === 1 && controls.kind(frame) === Kind.StaticCall;
  if (isOwn) evm.core.exports.openScope();
}

export function isIsolatedCall({ controls, settings }: Vm, frame: number): boolean {
  return settings.isolate && controls.depth(frame) === 1 && controls.kind(frame) === Kind.Call;
}

export function isolate(vm: Vm, frame: number): CheatcodeRevert | undefined {
  const { controls, evm, settings } = vm;
  if (controls.depth(frame) !== 1) return undefined;
  const kind = controls.kind(frame);
  coolForStaticCall(vm, frame);
  if (kind !== Kind.Call && kind !== Kind.Create) return undefined;

  const finish = isolateFrame(evm.context(), frame, {
    accessList: vm.state.accessList,
    mostGas: settings.blockGasLimit,
    gasCap: settings.hasTxGasLimit && evm.hasReached("osaka") ? MAX_TRANSACTION_GAS : undefined,
  });
  if (!finish) return INVALID_TRANSACTION;
  vm.note().atEndOf(frame, finish);
  vm.note().atEndOf(frame, waiveFees(vm));
  return undefined;
}

function cool(vm: Vm, slot: number): void {
  if (!vm.evm.world.isAccessed(slot)) return;
  vm.note().cooled.add(slot);
  vm.controls.coolSlot(slot);
}

/** Under forge this does nothing to a slot that the transaction has not used. */
function warmSlot(vm: Vm, address: Address, key: Hex): void {
  const slot = vm.evm.world.findSlot(address, BigInt(key));
  if (vm.evm.world.isAccessed(slot) || vm.noted?.cooled.has(slot)) vm.controls.warm(slot);
}

export const ISOLATION: CheatcodeTable = {
  "cool(address)": (vm, address: Address) => {
    const { world } = vm.evm;
    for (const slot of world.entries(world.storageId(address))) cool(vm, slot);
  },
  "coolSlot(address,bytes32)": (vm, address: Address, key: Hex) =>
    cool(vm, vm.evm.world.findSlot(address, BigInt(key))),
  "warmSlot(address,bytes32)": warmSlot,
  "accessList((address,bytes32[])[])": (vm, list: [Address, Hex[]][]) => {
    vm.change().accessList = list.map(([address, keys]) => ({
      address,
      storageKeys: keys.map(BigInt),
    }));
  },
  "noAccessList()": (vm) => {
    vm.change().accessList = undefined;
  },
};
