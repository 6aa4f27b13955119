// Cheatcodes that end a call without failing it.
import {
  CheatcodeRevert,
  DISCARD,
  RevertKind,
  revertWith,
  SKIP_PREFIX,
} from "../cheatcode-revert.js";
import type { CheatcodeTable, Text, Vm } from "../vm.js";

function skip(vm: Vm, skips: boolean, reason: Text = ""): CheatcodeRevert | undefined {
  if (!skips) return undefined;
  if (vm.depth > 1) return revertWith("only the test itself can call vm.skip");
  const data = Buffer.concat([Buffer.from(SKIP_PREFIX), Buffer.from(reason)]);
  return new CheatcodeRevert(data, RevertKind.Skipped);
}

export const ASSUME_AND_SKIP: CheatcodeTable = {
  "assume(bool)": (_vm, holds: boolean) => (holds ? undefined : DISCARD),
  "assumeNoRevert()": (vm) => {
    if (vm.state.assumedNoRevert !== undefined) {
      return revertWith("vm.assumeNoRevert already applies to the next call");
    }
    vm.change().assumedNoRevert = vm.depth;
    return undefined;
  },
  "skip(bool)": skip,
  "skip(bool,string)": skip,
};
