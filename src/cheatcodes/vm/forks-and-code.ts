// Cheatcodes that need the project or a node. Whoever runs the engine decides what they get.

import { FIELDS } from "../../evm/controls.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import type { ForkBlock } from "../state.js";
import { type CheatcodeTable, type CheatOptions, type Text, toCheatText, type Vm } from "../vm.js";

export function findCode({ options }: Vm, name: Text, kind: "creation" | "runtime"): Hex {
  if (options.code) return options.code(toCheatText(name), kind);
  const message = `vm.getCode("${sanitize(toCheatText(name))}") has no project to read here. Deploy the contract with new.`;
  throw new CupelError("UNSUPPORTED", message);
}

function getFork(vm: Vm, endpoint: Text, number?: bigint): ForkBlock {
  if (!vm.options.fork) {
    const message =
      "The harness makes a fork, and the campaign has no node. Give it one with --rpc-url.";
    throw new CupelError("UNSUPPORTED", message);
  }
  if (vm.state.fork) {
    const message = "A second fork in one test is not supported. Give each fork a test of its own.";
    throw new CupelError("UNSUPPORTED", message);
  }
  return vm.options.fork(toCheatText(endpoint), number);
}

/** For an engine that is on one fork from the start, which then stands for any endpoint. */
export function onlyFork(fork: ForkBlock | undefined): CheatOptions["fork"] {
  if (!fork) return undefined;
  return (_endpoint, number = fork.block.number) => {
    if (number === fork.block.number) return fork;
    const message = `The harness forks block ${number}, and the campaign block ${fork.block.number}. Add --rpc-block ${number}.`;
    throw new CupelError("INVALID_CONFIG", message);
  };
}

function createFork(vm: Vm, endpoint: Text, number?: bigint): bigint {
  vm.change().fork = { ...getFork(vm, endpoint, number), isActive: false };
  return 0n;
}

function selectFork(vm: Vm, id: bigint): CheatcodeRevert | undefined {
  const { fork } = vm.state;
  if (!fork || id !== 0n) return revertWith(`there is no fork ${id}`);
  if (fork.isActive) return undefined;
  vm.changeBlock();
  vm.evm.setBlock(fork.block);
  vm.controls.copy(FIELDS.chainId, vm.controls.place(fork.chainId));
  vm.change().fork = { ...fork, isActive: true };
  return undefined;
}

function createSelectFork(vm: Vm, endpoint: Text, number?: bigint): bigint | CheatcodeRevert {
  const id = createFork(vm, endpoint, number);
  return selectFork(vm, id) ?? id;
}

function activeFork(vm: Vm): bigint | CheatcodeRevert {
  return vm.state.fork?.isActive ? 0n : revertWith("no fork is active");
}

/** With one fork and no rule on who may cheat, what these ask for is so already. */
function granted(): void {}

export const FORKS_AND_CODE: CheatcodeTable = {
  "getCode(string)(bytes)": (vm, name: Text) => findCode(vm, name, "creation"),
  "getDeployedCode(string)(bytes)": (vm, name: Text) => findCode(vm, name, "runtime"),
  "createSelectFork(string)(uint256)": createSelectFork,
  "createSelectFork(string,uint256)(uint256)": createSelectFork,
  "createFork(string)(uint256)": createFork,
  "createFork(string,uint256)(uint256)": createFork,
  "selectFork(uint256)": selectFork,
  "activeFork()(uint256)": activeFork,
  // The alias stands for its URL, which may hold a key.
  "rpcUrl(string)(string)": (_vm, alias: Text) => alias,
  "allowCheatcodes(address)": granted,
  "makePersistent(address)": granted,
  "makePersistent(address,address)": granted,
  "makePersistent(address,address,address)": granted,
  "makePersistent(address[])": granted,
};
