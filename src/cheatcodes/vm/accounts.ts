import { isMalformedDelegation } from "../../chain/delegation.js";
import {
  type Address,
  checksumAddress,
  type Hex,
  hexToBuffer,
  wordToHex,
} from "../../primitives/bytes.js";
import { computeCreate2Address, computeCreateAddress } from "../../primitives/create-address.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { FAILED_SLOT, FOUNDRY, VM } from "../foundry.js";
import { type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";

function refusePrecompile(vm: Vm, address: Address): CheatcodeRevert | undefined {
  if (!vm.evm.isPrecompile(address)) return undefined;
  return revertWith(`${address} is a precompile, which has no code or storage to use`);
}

function store(vm: Vm, address: Address, slot: Hex, value: Hex): undefined {
  vm.evm.world.setStorage(address, BigInt(slot), BigInt(value));
  if (address !== VM || BigInt(slot) !== FAILED_SLOT) return;
  vm.change();
  vm.wroteFailed = true;
}

function etch(vm: Vm, address: Address, code: Hex): CheatcodeRevert | undefined {
  if (isMalformedDelegation(code)) {
    return revertWith("code that starts with 0xef01 must be an EIP-7702 delegation");
  }
  vm.evm.world.change(address, { code: hexToBuffer(code) });
  return undefined;
}

function create2Address(_vm: Vm, salt: Hex, codeHash: Hex, deployer?: Address): Address {
  return computeCreate2Address(deployer ?? FOUNDRY.create2Factory.address, salt, codeHash);
}

export function setNonceUnsafe({ evm }: Vm, address: Address, nonce: bigint): void {
  evm.world.change(address, { nonce });
}

export function label(vm: Vm, address: Address, name: Text): void {
  const { labels } = vm.state;
  const text = toCheatText(name);
  if (labels.get(address) !== text) vm.change().labels = new Map(labels).set(address, text);
}

export const ACCOUNTS: CheatcodeTable = {
  "deal(address,uint256)": ({ evm }, address: Address, balance: bigint) =>
    evm.world.change(address, { balance }),
  "store(address,bytes32,bytes32)": (vm, address: Address, slot: Hex, value: Hex) =>
    refusePrecompile(vm, address) ?? store(vm, address, slot, value),
  "load(address,bytes32)(bytes32)": (vm, address: Address, slot: Hex) =>
    refusePrecompile(vm, address) ?? wordToHex(vm.evm.storage(address, BigInt(slot))),
  "etch(address,bytes)": (vm, address: Address, code: Hex) =>
    refusePrecompile(vm, address) ?? etch(vm, address, code),

  "getNonce(address)(uint64)": ({ evm }, address: Address) => evm.account(address).nonce,
  "getNonce((address,uint256,uint256,uint256))(uint64)": ({ evm }, [address]: [Address]) =>
    evm.account(address).nonce,
  "setNonce(address,uint64)": ({ evm }, address: Address, nonce: bigint) => {
    const current = evm.account(address).nonce;
    if (nonce >= current) return evm.world.change(address, { nonce });
    return revertWith(`vm.setNonce cannot lower a nonce from ${current} to ${nonce}`);
  },
  "setNonceUnsafe(address,uint64)": setNonceUnsafe,
  "resetNonce(address)": ({ evm }, address: Address) =>
    evm.world.change(address, { nonce: evm.account(address).code.length > 0 ? 1n : 0n }),

  "computeCreateAddress(address,uint256)(address)": (_vm, deployer: Address, nonce: bigint) =>
    nonce < 2n ** 64n ? computeCreateAddress(deployer, nonce) : revertWith("a nonce has 64 bits"),
  "computeCreate2Address(bytes32,bytes32)(address)": create2Address,
  "computeCreate2Address(bytes32,bytes32,address)(address)": create2Address,

  "label(address,string)": label,
  "getLabel(address)(string)": (vm, address: Address) =>
    vm.state.labels.get(address) ?? `unlabeled:${checksumAddress(address)}`,
};
