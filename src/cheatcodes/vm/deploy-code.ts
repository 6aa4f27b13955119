// `deployCode`. The cheatcode's own frame goes on as its caller's, with a few instructions that make
// the creation.

import { Op } from "../../evm/enums.js";
import { assemble } from "../../evm/opcodes.js";
import { type Hex, hexToBytes, wordToHex } from "../../primitives/bytes.js";
import { reverting } from "../data/forge-error.js";
import { type Cheatcode, type CheatcodeTable, FrameCode } from "../vm.js";
import { findCode } from "./code.js";

const { PUSH1, DUP1, MLOAD, RETURNDATASIZE } = Op;
const COPY_RETURNED = [RETURNDATASIZE, PUSH1, 0, DUP1, Op.RETURNDATACOPY];

/** It finds the value, the salt and the init code where a call's return data would be. */
function assembleCreator(isSalted: boolean): Uint8Array {
  // biome-ignore format: a line for each statement
  return assemble([
    ...COPY_RETURNED,
    PUSH1, 32, MLOAD, PUSH1, 64, RETURNDATASIZE, Op.SUB, PUSH1, 64, PUSH1, 0, MLOAD,
    isSalted ? Op.CREATE2 : Op.CREATE,
    DUP1, PUSH1, "created", Op.JUMPI,
    ...COPY_RETURNED, RETURNDATASIZE, PUSH1, 0, Op.REVERT,
    "created:", PUSH1, 0, Op.MSTORE, PUSH1, 32, PUSH1, 0, Op.RETURN,
  ]);
}

function overload(types: string[]): [string, Cheatcode] {
  const creator = assembleCreator(types.includes("bytes32"));
  const run: Cheatcode = (vm, name: string, ...rest: (Hex | bigint)[]) => {
    const [args = "0x", value = 0n, salt = wordToHex(0n)] = ["bytes", "uint256", "bytes32"].map(
      (type) => rest[types.indexOf(type)],
    );
    const parts = [wordToHex(value as bigint), salt, findCode(vm, name, "creation"), args] as Hex[];
    return new FrameCode(creator, Buffer.concat(parts.map(hexToBytes)));
  };
  return [`deployCode(${["string", ...types].join()})(address)`, run];
}

export const DEPLOY_CODE: CheatcodeTable = reverting(
  Object.fromEntries(
    [[], ["bytes"], ["uint256"], ["bytes", "uint256"]]
      .flatMap((types) => [types, [...types, "bytes32"]])
      .map(overload),
  ),
);
