import { isMalformedDelegation } from "../../chain/delegation.js";
import type { Address, Hex } from "../../primitives/bytes.js";
import { hexToBuffer, wordToHex } from "../../primitives/bytes.js";
import { checksumAddress, keccak } from "../../primitives/hex.js";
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

function addressOfHash(preimage: Hex): Address {
  return `0x${keccak(preimage).slice(-40)}`;
}

/** The hash of the RLP list of the two. */
export function createAddress(deployer: Address, nonce: bigint): Address {
  const digits = nonce.toString(16);
  const bytes = nonce === 0n ? "" : digits.padStart(digits.length + (digits.length % 2), "0");
  const item = nonce > 0n && nonce < 0x80n ? bytes : (0x80 + bytes.length / 2).toString(16) + bytes;
  return addressOfHash(`0x${(0xd5 + item.length / 2).toString(16)}94${deployer.slice(2)}${item}`);
}

function create2Address(_vm: Vm, salt: Hex, codeHash: Hex, deployer?: Address): Address {
  const parts = [deployer ?? FOUNDRY.create2Factory.address, salt, codeHash];
  return addressOfHash(`0xff${parts.map((part) => part.slice(2)).join("")}`);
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
  "setNonceUnsafe(address,uint64)": ({ evm }, address: Address, nonce: bigint) =>
    evm.world.change(address, { nonce }),
  "resetNonce(address)": ({ evm }, address: Address) =>
    evm.world.change(address, { nonce: evm.account(address).code.length > 0 ? 1n : 0n }),

  "computeCreateAddress(address,uint256)(address)": (_vm, deployer: Address, nonce: bigint) =>
    nonce < 2n ** 64n ? createAddress(deployer, nonce) : revertWith("a nonce has 64 bits"),
  "computeCreate2Address(bytes32,bytes32)(address)": create2Address,
  "computeCreate2Address(bytes32,bytes32,address)(address)": create2Address,

  "label(address,string)": label,
  "getLabel(address)(string)": (vm, address: Address) =>
    vm.state.labels.get(address) ?? `unlabeled:${checksumAddress(address)}`,
};
