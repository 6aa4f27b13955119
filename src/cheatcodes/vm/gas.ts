// Foundry writes gas snapshots to files. Here they are lines of the test's log, read from its trace.
import { CupelError } from "../../primitives/errors.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";

function lastCallGas(vm: Vm): bigint | CheatcodeRevert {
  if (!vm.options.measuresGas) {
    const message = "vm.snapshotGasLastCall works in tests, not in campaigns. Remove the call.";
    throw new CupelError("UNSUPPORTED", message);
  }
  return vm.lastCallGas ?? revertWith("no call has been made yet");
}

function gasLeft({ controls, frame, depth }: Vm): bigint {
  return controls.gasLeft(frame) + (depth > 0 ? controls.gasLeft(controls.parent(frame)) : 0n);
}

function start(vm: Vm, ...names: Text[]): CheatcodeRevert | undefined {
  if (vm.gasSections.size > 0) return revertWith("a gas snapshot has been started already");
  vm.change();
  vm.gasSections.set(toCheatText(names.at(-1) as Text), gasLeft(vm));
  return undefined;
}

function stop(vm: Vm, ...names: Text[]): bigint | CheatcodeRevert {
  const [name = ""] = names.length > 0 ? names.slice(-1).map(toCheatText) : vm.gasSections.keys();
  const before = vm.gasSections.get(name);
  if (before === undefined) return revertWith(`no gas snapshot "${name}" has been started`);
  vm.gasSections.delete(name);
  const used = before - gasLeft(vm);
  return used < 0n ? 0n : used;
}

function logged(): void {}

export const GAS: CheatcodeTable = {
  "snapshotGasLastCall(string)(uint256)": lastCallGas,
  "snapshotGasLastCall(string,string)(uint256)": lastCallGas,
  "startSnapshotGas(string)": start,
  "startSnapshotGas(string,string)": start,
  "stopSnapshotGas()(uint256)": stop,
  "stopSnapshotGas(string)(uint256)": stop,
  "stopSnapshotGas(string,string)(uint256)": stop,
  "snapshotValue(string,uint256)": logged,
  "snapshotValue(string,string,uint256)": logged,
};
