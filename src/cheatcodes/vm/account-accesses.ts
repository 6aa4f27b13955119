// `startStateDiffRecording`: every call, creation, look at an account, and read or write of a slot.
import type { AbiValue } from "../../abi/abi-type.js";
import { FIELDS } from "../../evm/controls.js";
import { type Flow, Kind, Op } from "../../evm/enums.js";
import { type Address, bytesToHex, wordToAddress, wordToHex } from "../../primitives/bytes.js";
import { append, checkRecordingSize, toArray } from "../list.js";
import {
  type AccessEvent,
  AccessKind,
  type AccountAccess,
  type StorageAccess,
} from "../recorded.js";
import type { CheatcodeTable, Vm } from "../vm.js";
import { isRevert } from "./revert-patterns.js";

const FRAME_KINDS: Record<Kind, AccessKind> = {
  [Kind.Call]: AccessKind.Call,
  [Kind.CallCode]: AccessKind.CallCode,
  [Kind.DelegateCall]: AccessKind.DelegateCall,
  [Kind.StaticCall]: AccessKind.StaticCall,
  [Kind.Create]: AccessKind.Create,
  [Kind.Create2]: AccessKind.Create,
};

const INSTRUCTION_KINDS: Partial<Record<number, AccessKind>> = {
  [Op.BALANCE]: AccessKind.Balance,
  [Op.EXTCODESIZE]: AccessKind.Extcodesize,
  [Op.EXTCODEHASH]: AccessKind.Extcodehash,
  [Op.EXTCODECOPY]: AccessKind.Extcodecopy,
  [Op.SELFDESTRUCT]: AccessKind.SelfDestruct,
};

const NO_AMOUNTS = { oldBalance: 0n, newBalance: 0n, oldNonce: 0n, newNonce: 0n };

function record(vm: Vm, event: AccessEvent): void {
  vm.change().accountAccesses = checkRecordingSize(append(vm.state.accountAccesses ?? null, event));
}

/** An access that changes nothing. */
function describe(
  vm: Vm,
  fields: Pick<AccountAccess, "kind" | "account" | "accessor" | "depth">,
): AccountAccess {
  const { balance, nonce, code } = vm.evm.account(fields.account);
  return {
    ...fields,
    forkId: vm.state.chain.activeFork ?? 0,
    chainId: vm.controls.word(FIELDS.chainId),
    initialized: balance > 0n || nonce > 0n || code.length > 0,
    oldBalance: balance,
    newBalance: balance,
    oldNonce: nonce,
    newNonce: nonce,
    deployedCode: "0x",
    value: 0n,
    data: "0x",
    reverted: false,
    storageAccesses: [],
  };
}

export function recordEntry(vm: Vm, frame: number): void {
  const { controls } = vm;
  const kind = FRAME_KINDS[controls.kind(frame)];
  const access = describe(vm, {
    kind,
    account: controls.address(controls.account(frame)),
    accessor: controls.address(controls.caller(frame)),
    depth: controls.depth(frame),
  });
  Object.assign(access, { newBalance: 0n, newNonce: 0n });
  if (kind === AccessKind.Create)
    Object.assign(access, NO_AMOUNTS, { initialized: true, newNonce: 1n });
  access.account = controls.address(controls.callee(frame));
  access.value = controls.value(frame);
  access.data = bytesToHex(controls.input(frame));
  record(vm, { type: "enter", access });
}

export function recordExit(vm: Vm, frame: number, status: Flow): void {
  const { controls } = vm;
  const depth = controls.depth(frame);
  if (depth === 0) return;
  const { balance, nonce, code } = vm.evm.account(controls.address(controls.account(frame)));
  const deployedCode = controls.kind(frame) >= Kind.Create ? bytesToHex(code) : "0x";
  const result = { newBalance: balance, newNonce: nonce, deployedCode };
  record(vm, { type: "exit", reverted: isRevert(status), result, depth });
}

export function recordInstruction(vm: Vm, frame: number, opcode: number): void {
  const kind = INSTRUCTION_KINDS[opcode];
  const isWrite = opcode === Op.SSTORE;
  if (kind === undefined && !isWrite && opcode !== Op.SLOAD) return;
  const { controls, evm } = vm;
  const machine = controls.machine(frame);
  const own: Address = controls.address(controls.account(frame));
  const depth = controls.depth(frame) + 1;
  if (kind === undefined) {
    const slot = machine.peek(0);
    const before = evm.storage(own, slot);
    const after = isWrite ? machine.peek(1) : before;
    const access = { account: own, slot, isWrite, before, after, reverted: false };
    record(vm, { type: "storage", access, depth });
    return;
  }
  const access = describe(vm, {
    kind,
    account: wordToAddress(machine.peek(0)),
    accessor: own,
    depth,
  });
  if (kind === AccessKind.SelfDestruct) access.value = evm.account(own).balance;
  access.newBalance += access.value;
  record(vm, { type: "instruction", access });
}

/** A slot's access goes with its frame's entry or, once that has called out, with a `Resume` entry. */
function addStorageAccess(open: AccountAccess[], access: StorageAccess): void {
  const [first, last] = [open[0], open.at(-1)] as [AccountAccess, AccountAccess];
  if (open.length === 1 || last.kind === AccessKind.Resume) last.storageAccesses.push(access);
  else {
    const blank = { ...NO_AMOUNTS, value: 0n, data: "0x", deployedCode: "0x" } as const;
    open.push({ ...first, ...blank, kind: AccessKind.Resume, storageAccesses: [access] });
  }
}

/** In the order in which they began. */
export function listAccountAccesses({ state }: Vm): AccountAccess[] {
  // For each frame that has not ended, its entry and all that it has done.
  const frames: AccountAccess[][] = [];
  for (const event of toArray(state.accountAccesses ?? null)) {
    const open = frames.at(-1);
    if (event.type === "storage") {
      if ((open?.[0]?.depth ?? event.depth) >= event.depth) continue;
      addStorageAccess(open as AccountAccess[], { ...event.access });
    } else if (event.type !== "exit") {
      const access = { ...event.access, storageAccesses: [] };
      if (open && event.type === "instruction") open.push(access);
      else if (access.kind !== AccessKind.SelfDestruct) frames.push([access]);
    } else if (open) {
      for (const access of event.reverted ? open : []) {
        for (const part of [access, ...access.storageAccesses]) part.reverted = true;
      }
      if (open[0]?.depth === event.depth) Object.assign(open[0], event.result);
      const outer = frames.at(-2);
      if (outer) for (const access of frames.pop() ?? []) outer.push(access);
    }
  }
  return frames.flat();
}

function encodeStorageAccess(access: StorageAccess): AbiValue {
  const { account, slot, isWrite, before, after, reverted } = access;
  return [account, wordToHex(slot), isWrite, wordToHex(before), wordToHex(after), reverted];
}

function encodeAccountAccess(access: AccountAccess): AbiValue {
  const { forkId, chainId, kind, account, accessor, initialized, oldBalance, newBalance } = access;
  const { deployedCode, value, data, reverted, storageAccesses, depth, oldNonce, newNonce } =
    access;
  // biome-ignore format: the fields of forge's struct, in its order
  return [
    [BigInt(forkId), chainId], BigInt(kind), account, accessor, initialized, oldBalance, newBalance,
    deployedCode, value, data, reverted, storageAccesses.map(encodeStorageAccess), BigInt(depth),
    oldNonce, newNonce,
  ];
}

const STORAGE_ACCESS = "(address,bytes32,bool,bytes32,bytes32,bool)";
const ACCOUNT_ACCESS = `((uint256,uint256),uint8,address,address,bool,uint256,uint256,bytes,uint256,bytes,bool,${STORAGE_ACCESS}[],uint64,uint64,uint64)`;

export const ACCOUNT_ACCESSES: CheatcodeTable = {
  "startStateDiffRecording()": (vm) => {
    vm.change().accountAccesses = null;
    vm.change().mappings ??= null;
  },
  // In spite of its name, forge goes on recording.
  [`stopAndReturnStateDiff()(${ACCOUNT_ACCESS}[])`]: (vm) => {
    const accesses = listAccountAccesses(vm);
    vm.change().accountAccesses = null;
    return accesses.map(encodeAccountAccess);
  },
  [`getStorageAccesses()(${STORAGE_ACCESS}[])`]: (vm) =>
    listAccountAccesses(vm).flatMap((it) => it.storageAccesses.map(encodeStorageAccess)),
};
