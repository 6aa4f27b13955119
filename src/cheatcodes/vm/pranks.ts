import { FIELDS } from "../../evm/controls.js";
import { Flow, Kind } from "../../evm/enums.js";
import type { Address } from "../../primitives/bytes.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { NONE, type Prank, replaced, without } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";

/** The deepest prank that is not below `depth`. */
function prankOver({ state: { pranks } }: Vm, depth: number): Prank | undefined {
  for (let i = pranks.length - 1; i >= 0; i--) {
    if ((pranks[i] as Prank).depth <= depth) return pranks[i];
  }
  return undefined;
}

export function startPrank(
  vm: Vm,
  sender: number,
  once: boolean,
  origin?: number,
  delegates = false,
): CheatcodeRevert | undefined {
  const { depth } = vm;
  const current = vm.options.dialect === "foundry" ? prankOver(vm, depth) : undefined;
  if (current && !current.used) return revertWith("the last prank has not been used by a call yet");
  if (current && current.once !== once) {
    return revertWith("vm.prank and vm.startPrank cannot replace each other");
  }
  const prankster = vm.controls.caller(vm.frame);
  const trueOrigin = undefined;
  const prank = { depth, prankster, sender, origin, trueOrigin, once, delegates, used: false };
  const state = vm.change();
  if (state.pranks === NONE) state.pranks = [prank];
  else {
    const others = state.pranks.filter((other) => other.depth !== depth);
    state.pranks = [...others, prank].sort((a, b) => a.depth - b.depth);
  }
  return undefined;
}

function stopPrank(vm: Vm): void {
  const { depth } = vm;
  const prank = prankOver(vm, depth);
  if (prank?.depth === depth) vm.change().pranks = without(vm.state.pranks, prank);
}

function moveEther({ evm, controls }: Vm, from: number, to: number, value: bigint): void {
  const add = (account: number, amount: bigint): void => {
    const address = controls.address(account);
    const balance = BigInt.asUintN(256, evm.account(address).balance + amount);
    evm.world.change(address, { balance });
  };
  add(from, -value);
  add(to, value);
}

export function applyPrank(vm: Vm, frame: number): void {
  const { controls } = vm;
  const depth = controls.depth(frame);
  const prank = prankOver(vm, depth);
  if (prank?.depth !== depth) return;
  if (prank.delegates && controls.kind(frame) === Kind.DelegateCall) {
    controls.setAccount(frame, prank.sender);
  } else if (controls.caller(frame) !== prank.prankster) return;

  // Medusa changes `msg.sender` only once the real caller has paid the call's value.
  const isPrepaid = vm.options.dialect === "medusa" && controls.kind(frame) !== Kind.DelegateCall;
  const prepaid = isPrepaid ? controls.value(frame) : 0n;
  if (prepaid > 0n) {
    if (vm.evm.account(controls.address(prank.prankster)).balance < prepaid) return;
    moveEther(vm, prank.prankster, prank.sender, prepaid);
  }
  controls.redirect(frame, prank.sender);
  if (prank.used && prank.origin === undefined && prepaid === 0n) return;
  const used = { ...prank, used: true, prepaid };
  if (prank.origin !== undefined) {
    used.trueOrigin = controls.accountAt(FIELDS.origin);
    controls.copy(FIELDS.origin, prank.origin);
  }
  vm.change().pranks = replaced(vm.state.pranks, prank, used);
}

/** Any call uses up a single prank, even one to which it did not apply. */
export function endPrankedCall(vm: Vm, frame: number, status: Flow): void {
  const depth = vm.controls.depth(frame);
  for (const inner of vm.options.dialect === "foundry" ? NONE : vm.state.pranks) {
    if (inner.depth > depth) vm.change().pranks = without(vm.state.pranks, inner);
  }
  const prank = prankOver(vm, depth);
  if (prank?.depth !== depth) return;
  if (prank.prepaid && status !== Flow.Success)
    moveEther(vm, prank.sender, prank.prankster, prank.prepaid);
  if (prank.trueOrigin !== undefined) vm.controls.copy(FIELDS.origin, prank.trueOrigin);
  if (prank.once) vm.change().pranks = without(vm.state.pranks, prank);
  else if (prank.trueOrigin !== undefined || prank.prepaid) {
    const between = { ...prank, trueOrigin: undefined, prepaid: 0n };
    vm.change().pranks = replaced(vm.state.pranks, prank, between);
  }
}

function pranking(once: boolean): Cheatcode {
  return (vm, sender: Address, ...rest: (Address | boolean)[]) => {
    const { world } = vm.evm;
    const origin = rest.find((argument) => typeof argument === "string");
    const delegates = rest.includes(true);
    if (delegates && world.account(sender).code.length === 0) {
      return revertWith("an account without code cannot be pranked in a delegatecall");
    }
    return startPrank(vm, world.find(sender), once, origin && world.find(origin), delegates);
  };
}

const [NO_PRANK, SINGLE_PRANK, LASTING_PRANK] = [0n, 3n, 4n];

export const PRANKS: CheatcodeTable = {
  "prank(address)": pranking(true),
  "prank(address,address)": pranking(true),
  "prank(address,bool)": pranking(true),
  "prank(address,address,bool)": pranking(true),
  "startPrank(address)": pranking(false),
  "startPrank(address,address)": pranking(false),
  "startPrank(address,bool)": pranking(false),
  "startPrank(address,address,bool)": pranking(false),
  "stopPrank()": stopPrank,
  "prankHere(address)": ({ controls, evm, frame, depth }, sender: Address) => {
    if (depth > 0) controls.setCaller(controls.parent(frame), evm.world.find(sender));
  },
  "readCallers()(uint8,address,address)": (vm) => {
    const prank = prankOver(vm, vm.depth);
    const mode = prank?.once ? SINGLE_PRANK : LASTING_PRANK;
    const callers = [prank?.sender ?? FIELDS.origin, prank?.origin ?? FIELDS.origin];
    return [prank ? mode : NO_PRANK, ...callers.map((account) => vm.controls.address(account))];
  },
};
