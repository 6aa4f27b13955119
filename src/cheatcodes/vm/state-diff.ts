// The changes that `startStateDiffRecording` has seen, as forge prints them, and a variable's slots.
import { type Address, bytesToHex, checksumAddress, wordToHex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import {
  countSlots,
  dataSlot,
  getStorageShape,
  listVariables,
} from "../../storage-layout/layout.js";
import { bytesHead } from "../../storage-layout/packed.js";
import { ForgeError, reverting } from "../data/forge-error.js";
import type { CodeDescription, Vm } from "../vm.js";
import { listAccountAccesses } from "./account-accesses.js";
import { getMappings } from "./mappings.js";
import { type NamedSlot, nameChangedSlot, type SlotChange } from "./slot-names.js";

type AccountChanges = { balance?: SlotChange; nonce?: SlotChange; slots: Map<bigint, SlotChange> };

type AccountDiff = Omit<AccountChanges, "slots"> & {
  address: Address;
  label: string | undefined;
  contract: string | undefined;
  slots: (SlotChange & { slot: bigint; named: NamedSlot | undefined })[];
};

const MAX_VARIABLE_SLOTS = 1_000_000n;

function describeCode(vm: Vm, address: Address): CodeDescription | undefined {
  const { describeCode: describe } = vm.options;
  if (describe)
    return describe(bytesToHex(vm.evm.account(address).code), vm.settings.hasStorageLayouts);
  const message =
    "The names of contracts and slots are known to cheatcodes in tests, not in campaigns. Use vm.stopAndReturnStateDiff.";
  throw new CupelError("UNSUPPORTED", message);
}

function merge(earlier: SlotChange | undefined, before: bigint, after: bigint): SlotChange {
  return { before: earlier?.before ?? before, after };
}

function collectChanges(vm: Vm): Map<Address, AccountChanges> {
  const accounts = new Map<Address, AccountChanges>();
  const find = (address: Address): AccountChanges =>
    getOrInsert(accounts, address, () => ({ slots: new Map() }));
  for (const access of listAccountAccesses(vm)) {
    const { account, oldBalance, newBalance, oldNonce, newNonce } = access;
    if (oldBalance !== newBalance)
      find(account).balance = merge(find(account).balance, oldBalance, newBalance);
    if (oldNonce !== newNonce) find(account).nonce = merge(find(account).nonce, oldNonce, newNonce);
    for (const write of access.storageAccesses) {
      if (!write.isWrite || write.reverted) continue;
      const { slots } = find(write.account);
      slots.set(write.slot, merge(slots.get(write.slot), write.before, write.after));
    }
  }
  return accounts;
}

function byKey<Key extends bigint | string, Value>(map: Map<Key, Value>): [Key, Value][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}

function listDiffs(vm: Vm): AccountDiff[] {
  return byKey(collectChanges(vm)).map(([address, { slots: changes, ...amounts }]) => {
    const { id, layout } = describeCode(vm, address) ?? {};
    const variables = layout ? listVariables(layout) : [];
    const mappings = getMappings(vm, address);
    const slots = byKey(changes).map(([slot, change]) => {
      return { ...change, slot, named: nameChangedSlot(variables, { slot, changes }, mappings) };
    });
    return { ...amounts, address, label: vm.state.labels.get(address), contract: id, slots };
  });
}

function toText({ address, label, contract, balance, nonce, slots }: AccountDiff): string {
  const amount = (name: string, change: SlotChange | undefined): string | undefined =>
    change && change.before !== change.after
      ? `- ${name} diff: ${change.before} → ${change.after}`
      : undefined;
  const lines = [
    checksumAddress(address),
    label === undefined ? undefined : `label: ${label}`,
    contract && `contract: ${contract}`,
    amount("balance", balance),
    amount("nonce", nonce),
    slots.length > 0 ? "- state diff:" : undefined,
    ...slots.map(({ slot, before, after, named }) => {
      const { previousValue = wordToHex(before), newValue = wordToHex(after) } =
        named?.name.decoded ?? {};
      const name = named ? ` (${named.name.label}, ${named.valueType})` : "";
      return `@ ${wordToHex(slot)}${name}: ${previousValue} → ${newValue}`;
    }),
  ];
  return `${lines.filter(Boolean).join("\n")}\n\n`;
}

function toJson({ address, label, contract, balance, nonce, slots }: AccountDiff): string {
  const pair = (change: SlotChange | undefined, format: (value: bigint) => string): string =>
    change
      ? `{"previousValue":${format(change.before)},"newValue":${format(change.after)}}`
      : "null";
  const stateDiff = slots.map(({ slot, before, after, named }) => [
    wordToHex(slot),
    { previousValue: wordToHex(before), newValue: wordToHex(after), ...named?.name },
  ]);
  // A nonce is a JSON number, which may be past what a float holds.
  const fields = [
    `"label":${JSON.stringify(label ?? null)}`,
    `"contract":${JSON.stringify(contract ?? null)}`,
    `"balanceDiff":${pair(balance, (value) => `"0x${value.toString(16)}"`)}`,
    `"nonceDiff":${pair(nonce, String)}`,
    `"stateDiff":${JSON.stringify(Object.fromEntries(stateDiff))}`,
  ];
  return `"${address}":{${fields.join()}}`;
}

function listSlots(first: bigint, count: bigint): bigint[] {
  if (count <= MAX_VARIABLE_SLOTS)
    return Array.from({ length: Number(count) }, (_, i) => first + BigInt(i));
  const message = `vm.getStorageSlots names a variable of ${count} slots, and the limit is ${MAX_VARIABLE_SLOTS}. Name a smaller one.`;
  throw new CupelError("LIMIT_EXCEEDED", message);
}

function getStorageSlots(vm: Vm, address: Address, name: string): bigint[] {
  const layout = describeCode(vm, address)?.layout;
  if (!layout) {
    throw new ForgeError(
      `Storage layout not available for contract at ${checksumAddress(address)}. Try compiling contracts with \`--extra-output storageLayout\``,
    );
  }
  const index = layout.storage.findIndex(({ label }) => label.toLowerCase() === name.toLowerCase());
  const variable = listVariables(layout)[index];
  if (!variable) throw new ForgeError(`variable '${name}' not found in storage layout`);
  if (/mapping|dynamic_array/.test(variable.type.encoding)) {
    throw new ForgeError(
      "cannot get storage slots for variables with mapping or dynamic array types",
    );
  }
  const own = listSlots(variable.slot, countSlots(variable.type));
  const isBytes = getStorageShape(variable.type) === "bytes";
  const head = isBytes ? bytesHead(vm.evm.storage(address, variable.slot)) : undefined;
  return head && !head.content
    ? [...own, ...listSlots(dataSlot(variable), (head.length + 31n) / 32n)]
    : own;
}

export const STATE_DIFF = reverting({
  "getStateDiff()(string)": (vm) => listDiffs(vm).map(toText).join(""),
  "getStateDiffJson()(string)": (vm) => `{${listDiffs(vm).map(toJson).join()}}`,
  "getStorageSlots(address,string)(uint256[])": getStorageSlots,
});
