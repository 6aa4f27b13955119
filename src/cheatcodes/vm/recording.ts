import type { AbiValue } from "../../abi/abi-type.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { CheatcodeTable, Vm } from "../vm.js";

function getAccesses(vm: Vm, address: Address): [Hex[], Hex[]] {
  if (!vm.accesses && vm.state.hasRecorded) {
    throw new CupelError(
      "UNSUPPORTED",
      "vm.accesses reads a recording that began in an earlier transaction, such as setUp. Call vm.record in the same one.",
    );
  }
  const account = vm.evm.world.find(address);
  const accesses = vm.accesses ?? [];
  const reads: Hex[] = [];
  const writes: Hex[] = [];
  for (let i = 0; i < accesses.length; i += 3) {
    if (accesses[i] !== account) continue;
    const slot = wordToHex(vm.controls.word(accesses[i + 1] as number));
    // A write counts as a read too.
    reads.push(slot);
    if (accesses[i + 2]) writes.push(slot);
  }
  return [reads, writes];
}

function takeLogs(vm: Vm): AbiValue[] {
  const logs: AbiValue[] = [];
  for (let list = vm.state.logs; list; list = list.earlier) {
    logs.push([list.log.topics, list.log.data, list.log.address]);
  }
  vm.change().logs = null;
  return logs.reverse();
}

export const RECORDING: CheatcodeTable = {
  // forge-std's `deal` never stops its recording. If that outlived `setUp`, a whole campaign would pay for it.
  "record()": (vm) => {
    vm.change().hasRecorded = true;
    vm.accesses = [];
    vm.isRecording = true;
  },
  "stopRecord()": (vm) => {
    vm.isRecording = false;
  },
  "accesses(address)(bytes32[],bytes32[])": getAccesses,
  "recordLogs()": (vm) => {
    vm.change().logs = null;
  },
  "getRecordedLogs()((bytes32[],bytes,address)[])": takeLogs,
};
