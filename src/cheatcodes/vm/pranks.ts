import type { AbiValue } from "../../abi/abi-type.js";
import { FIELDS } from "../../evm/controls.js";
import { Flow, Kind } from "../../evm/enums.js";
import type { Address } from "../../primitives/bytes.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { NONE, type Prank, replaced, without } from "../state.js";
import type { Cheatcode, CheatcodeTable, Vm } from "../vm.js";

/** The deepest prank that is not below `depth`. */
export function prankOver({ state: { pranks } }: Vm, depth: number): Prank | undefined {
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
  const isForge = vm.options.dialect === "foundry";
  const current = isForge ? prankOver(vm, depth) : undefined;
  if (isForge) vm.controls.warm(sender);
  if (current && !current.used) {
    return revertWith("cannot overwrite a prank until it is applied at least once");
  }
  if (current && current.once !== once) {
    return revertWith(
      "cannot override an ongoing prank with a single vm.prank; use vm.startPrank to override the current prank",
    );
  }
  if (vm.state.broadcast) {
    return revertWith(
      "cannot `prank` for a broadcasted transaction; pass the desired `tx.origin` into the `broadcast` cheatcode call",
    );
  }
  const prankster = vm.controls.caller(vm.frame);
  const trueOrigin = undefined;
  const prank = {
    depth,
    prankster,
    sender,
    origin,
    trueOrigin,
    once,
    delegates,
    used: false,
    prepaid: 0n,
  };
  const state = vm.change();
  if (state.pranks === NONE) state.pranks = [prank];
  else {
    const others = state.pranks.filter((other) => other.depth !== depth);
    state.pranks = [...others, prank].sort((a, b) => a.depth - b.depth);
  }
  return undefined;
}

export function stopPrank(vm: Vm): void {
  const { depth } = vm;
  const prank = prankOver(vm, depth);
  if (prank?.depth === depth) vm.change().pranks = without(vm.state.pranks, prank);
}

export function moveEther({ evm, controls }: Vm, from: number, to: number, value: bigint): void {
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
  // Written out, since V8 is many times slower to spread an object and then set its fields.
  const { prankster, sender, origin, trueOrigin, once, delegates } = prank;
  const used = {
    depth,
    prankster,
    sender,
    origin,
    trueOrigin,
    once,
    delegates,
    used: true,
    prepaid,
  };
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
      return revertWith("cannot `prank` delegate call from an EOA");
    }
    return startPrank(vm, world.find(sender), once, origin && world.find(origin), delegates);
  };
}

/** The mode is a place in forge's enum: none, a broadcast, a lasting one, a prank, a lasting one. */
function readCallers(vm: Vm): AbiValue {
  const { broadcast } = vm.state;
  const prank = prankOver(vm, vm.depth);
  const describe = (mode: bigint, sender: number, origin: number = FIELDS.origin): AbiValue => [
    mode,
    vm.controls.address(sender),
    vm.controls.address(origin),
  ];
  if (prank) return describe(prank.once ? 3n : 4n, prank.sender, prank.origin);
  if (broadcast) return describe(broadcast.once ? 1n : 2n, broadcast.sender, broadcast.sender);
  return describe(0n, FIELDS.origin);
}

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
  "readCallers()(uint8,address,address)": readCallers,
};
