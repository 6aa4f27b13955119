import type { AbiValue } from "../../abi/abi-type.js";
import { SlotAccess } from "../../evm/enums.js";
import type { Log } from "../../evm/types.js";
import { type Address, checksumAddress, type Hex, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { append, type List, toArray } from "../list.js";
import type { CheatcodeTable, Vm } from "../vm.js";

export function recordStorageAccess(
  vm: Vm,
  account: number,
  slot: number,
  access: SlotAccess,
): void {
  const notes = vm.note();
  if (!notes.storageAccesses) {
    notes.storageAccesses = [];
    const earlier = vm.state.storageAccesses as List<number[]>;
    vm.change().storageAccesses = append(earlier, notes.storageAccesses);
  }
  notes.storageAccesses.push(account, slot, access === SlotAccess.Write ? 1 : 0);
}

/** forge-std's `deal` never stops its recording. If that outlived `setUp`, a whole campaign would pay for it. */
export function dropStorageRecording(vm: Vm): void {
  if (!vm.state.isRecordingStorage && vm.noted?.storageAccesses === undefined) return;
  Object.assign(vm.change(), { storageAccesses: "dropped", isRecordingStorage: false });
}

function getAccesses(vm: Vm, address: Address): [Hex[], Hex[]] {
  const { storageAccesses } = vm.state;
  if (storageAccesses === "dropped") {
    throw new CupelError(
      "UNSUPPORTED",
      "vm.accesses reads a recording that began in an earlier transaction, which a campaign does not keep. Call vm.record in the same one.",
    );
  }
  const account = vm.evm.world.find(address);
  const reads: Hex[] = [];
  const writes: Hex[] = [];
  for (const accesses of toArray(storageAccesses)) {
    for (let i = 0; i < accesses.length; i += 3) {
      if (accesses[i] !== account) continue;
      const slot = wordToHex(vm.controls.word(accesses[i + 1] as number));
      // A write counts as a read too.
      reads.push(slot);
      if (accesses[i + 2]) writes.push(slot);
    }
  }
  return [reads, writes];
}

function takeLogs(vm: Vm): Log[] {
  const logs = toArray(vm.state.logs ?? null);
  vm.change().logs = null;
  return logs;
}

export const RECORDING: CheatcodeTable = {
  "record()": (vm) => {
    const accesses: number[] = [];
    vm.note().storageAccesses = accesses;
    Object.assign(vm.change(), {
      storageAccesses: append(null, accesses),
      isRecordingStorage: true,
    });
  },
  "stopRecord()": (vm) => {
    vm.change().isRecordingStorage = false;
  },
  "accesses(address)(bytes32[],bytes32[])": getAccesses,
  "recordLogs()": (vm) => {
    vm.change().logs = null;
  },
  "getRecordedLogs()((bytes32[],bytes,address)[])": (vm) =>
    takeLogs(vm).map(({ topics, data, address }): AbiValue => [topics, data, address]),
  "getRecordedLogsJson()(string)": (vm) =>
    JSON.stringify(
      takeLogs(vm).map(({ topics, data, address }) => ({
        topics,
        data,
        emitter: checksumAddress(address),
      })),
    ),
};
