// `startMappingRecording`: the keys of mappings, from the hashes that led to the slots written.
import { Op } from "../../evm/enums.js";
import { type Address, bytesToHex, type Hex, keccak, wordToHex } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { append, checkRecordingSize, type List, toArray } from "../list.js";
import type { MappingEntry, MappingEvent } from "../recorded.js";
import type { CheatcodeTable, Vm } from "../vm.js";

export type Mappings = {
  /** By slot, every pair of words that was hashed. */
  entries: Map<bigint, MappingEntry>;
  /** By a mapping's slot, those of its entries under which something was written, in order. */
  children: Map<bigint, bigint[]>;
  written: Set<bigint>;
};

type Index = { events: List<MappingEvent>; accounts: Map<number, Mappings> };

/** A test asks in a loop, so each answer goes on from the last. */
const indexes = new WeakMap<Vm, Index>();

export function recordMapping(vm: Vm, frame: number, opcode: number): void {
  if (opcode !== Op.SSTORE && opcode !== Op.KECCAK256) return;
  const machine = vm.controls.machine(frame);
  const event: MappingEvent = { account: vm.controls.account(frame), slot: machine.peek(0) };
  if (opcode === Op.KECCAK256) {
    if (machine.peek(1) !== 64n) return;
    const words = bytesToHex(machine.memory(Number(machine.peek(0)), 64));
    event.slot = BigInt(keccak(words));
    event.entry = { key: BigInt(words.slice(0, 66)), parent: BigInt(`0x${words.slice(66)}`) };
  }
  vm.change().mappings = checkRecordingSize(append(vm.state.mappings ?? null, event));
}

function emptyMappings(): Mappings {
  return { entries: new Map(), children: new Map(), written: new Set() };
}

function learn({ entries, children, written }: Mappings, event: MappingEvent): void {
  if (event.entry) return void entries.set(event.slot, event.entry);
  for (let { slot } = event; entries.has(slot) && !written.has(slot); ) {
    const { parent } = entries.get(slot) as MappingEntry;
    written.add(slot);
    getOrInsert(children, parent, () => []).push(slot);
    slot = parent;
  }
}

export function getMappings(vm: Vm, address: Address): Mappings {
  const events = vm.state.mappings ?? null;
  const last = indexes.get(vm);
  const later = last && toArray(events, last.events);
  const accounts = last && later ? last.accounts : new Map<number, Mappings>();
  for (const event of later ?? toArray(events)) {
    learn(getOrInsert(accounts, event.account, emptyMappings), event);
  }
  indexes.set(vm, { events, accounts });
  return accounts.get(vm.evm.world.find(address)) ?? emptyMappings();
}

function listChildren(vm: Vm, address: Address, slot: Hex): bigint[] {
  return getMappings(vm, address).children.get(BigInt(slot)) ?? [];
}

export const MAPPINGS: CheatcodeTable = {
  "startMappingRecording()": (vm) => {
    vm.change().mappings ??= null;
  },
  "stopMappingRecording()": (vm) => {
    vm.change().mappings = undefined;
  },
  "getMappingLength(address,bytes32)(uint256)": (vm, address: Address, slot: Hex) =>
    BigInt(listChildren(vm, address, slot).length),
  "getMappingSlotAt(address,bytes32,uint256)(bytes32)": (
    vm,
    address: Address,
    slot: Hex,
    index: bigint,
  ) => wordToHex(listChildren(vm, address, slot)[Number(index)] ?? 0n),
  "getMappingKeyAndParentOf(address,bytes32)(bool,bytes32,bytes32)": (
    vm,
    address: Address,
    slot: Hex,
  ) => {
    const entry = getMappings(vm, address).entries.get(BigInt(slot));
    return [entry !== undefined, wordToHex(entry?.key ?? 0n), wordToHex(entry?.parent ?? 0n)];
  },
};
