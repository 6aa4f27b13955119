// The cheatcodes that Medusa has under forge's signature, but with another meaning.

import { FIELDS } from "../../evm/controls.js";
import { bytesToHex, type Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { type CheatcodeRevert, revertWith } from "../cheatcode-revert.js";
import { ForgeError } from "../data/forge-error.js";
import { type Cheatcode, type CheatcodeTable, type Text, toCheatText, type Vm } from "../vm.js";
import { setNonceUnsafe } from "./accounts.js";
import { setBlockField, setter } from "./block.js";
import { findCode } from "./code.js";

/** The file in `File.sol:Name` is ignored, and a name that no contract has is a revert. */
function getCode(vm: Vm, path: Text): Hex | CheatcodeRevert {
  const written = toCheatText(path);
  for (const name of [written, written.replace(/^.*[:/]|\.sol$/g, "")]) {
    try {
      return findCode(vm, name, "creation");
    } catch (error) {
      if (error instanceof ForgeError) return revertWith(error.message);
      if (!(error instanceof CupelError) || error.code !== "UNKNOWN_CONTRACT") throw error;
    }
  }
  return revertWith(`"${written}" names no contract`);
}

function setRandomnessForTransaction(vm: Vm, value: Hex): void {
  const { controls } = vm;
  const before = controls.word(FIELDS.prevRandao);
  vm.note().atEnd(() => controls.copy(FIELDS.prevRandao, controls.place(before)));
  setBlockField(vm, FIELDS.prevRandao, vm.controls.place(BigInt(value)));
}

function parser(form: RegExp, type: string, read: (text: string) => string | bigint | boolean) {
  const parse: Cheatcode = (_vm, given: Text) => {
    const text = toCheatText(given);
    return form.test(text) ? read(text) : revertWith(`"${text}" is not a ${type}`);
  };
  return parse;
}

export const MEDUSA_CHEATCODES: CheatcodeTable = {
  "warp(uint256)": setter(FIELDS.timestamp, "timestamp"),
  "fee(uint256)": setter(FIELDS.baseFee),
  "chainId(uint256)": setter(FIELDS.chainId),
  "difficulty(uint256)": () => {},
  "prevrandao(bytes32)": setRandomnessForTransaction,
  "setNonce(address,uint64)": setNonceUnsafe,
  "getCode(string)(bytes)": getCode,
  "parseBytes(string)(bytes)": (_vm, text: Text) => bytesToHex(Buffer.from(text)),
  "parseBytes32(string)(bytes32)": (_vm, text: Text) =>
    bytesToHex(Buffer.concat([Buffer.from(text)], 32)),
  "parseAddress(string)(address)": parser(/^(0x)?[\da-fA-F]*$/, "address", (text) => {
    const digits = text.replace("0x", "").toLowerCase();
    return `0x${digits.padStart(40, "0").slice(-40)}`;
  }),
  "parseUint(string)(uint256)": parser(/^[+-]?\d+$/, "uint256", (text) =>
    BigInt.asUintN(256, BigInt(text)),
  ),
  "parseInt(string)(int256)": parser(/^[+-]?\d+$/, "int256", (text) =>
    BigInt.asIntN(256, BigInt(text)),
  ),
  "parseBool(string)(bool)": parser(/^([01tTfF]|[tT]rue|TRUE|[fF]alse|FALSE)$/, "bool", (text) =>
    /^[1t]/i.test(text),
  ),
};
