// Cheatcodes that end a call without failing it.
import type { Flow } from "../../evm/enums.js";
import { type Address, bytesToHex, type Hex, ZERO_ADDRESS } from "../../primitives/bytes.js";
import {
  CheatcodeRevert,
  DISCARD,
  RevertKind,
  revertWith,
  SKIP_PREFIX,
} from "../cheatcode-revert.js";
import type { AssumedNoRevert } from "../state.js";
import type { CheatcodeTable, Text, Vm } from "../vm.js";
import { findRevertMismatch, isRevert } from "./revert-patterns.js";

type PotentialRevert = [reverter: Address, partial: boolean, data: Hex];

function assumeNoRevert(vm: Vm, reverts: PotentialRevert[]): CheatcodeRevert | undefined {
  if (vm.state.assumedNoRevert) {
    return revertWith("you must make another external call prior to calling assumeNoRevert again");
  }
  const patterns = reverts.map(([address, partial, data]) => {
    return { data, partial, reverter: address === ZERO_ADDRESS ? undefined : address };
  });
  vm.change().assumedNoRevert = { depth: vm.depth, patterns, firstToRevert: undefined };
  return undefined;
}

/** Judges the end of a call. Gives nothing unless it is the one that was assumed not to revert, and did. */
export function judgeAssumption(
  vm: Vm,
  frame: number,
  status: Flow,
): CheatcodeRevert | Flow | undefined {
  const { controls } = vm;
  const assumed = vm.state.assumedNoRevert as AssumedNoRevert;
  const own = isRevert(status) ? controls.address(controls.account(frame)) : undefined;
  const reverter = assumed.firstToRevert ?? own;
  if (controls.depth(frame) > assumed.depth) {
    if (own) vm.change().assumedNoRevert = { ...assumed, firstToRevert: reverter };
    return undefined;
  }
  vm.change().assumedNoRevert = undefined;
  if (!own) return undefined;
  const actual = { data: bytesToHex(controls.output()), reverter };
  const isForeseen = assumed.patterns.some(
    (it) => findRevertMismatch(vm, it, actual) === undefined,
  );
  return isForeseen || assumed.patterns.length === 0 ? DISCARD : status;
}

function skip(vm: Vm, skips: boolean, reason: Text = ""): CheatcodeRevert | undefined {
  if (!skips) return undefined;
  if (vm.depth > 1) return revertWith("`skip` can only be used at test level");
  const data = Buffer.concat([Buffer.from(SKIP_PREFIX), Buffer.from(reason)]);
  return new CheatcodeRevert(data, RevertKind.Skipped);
}

export const ASSUME_AND_SKIP: CheatcodeTable = {
  "assume(bool)": (_vm, holds: boolean) => (holds ? undefined : DISCARD),
  "assumeNoRevert()": (vm) => assumeNoRevert(vm, []),
  "assumeNoRevert((address,bool,bytes))": (vm, one: PotentialRevert) => assumeNoRevert(vm, [one]),
  "assumeNoRevert((address,bool,bytes)[])": assumeNoRevert,
  "skip(bool)": skip,
  "skip(bool,string)": skip,
};
