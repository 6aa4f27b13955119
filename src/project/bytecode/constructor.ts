import type { AbiParameter } from "viem";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Contract } from "../types.js";

export type Constructor = { inputs: readonly AbiParameter[]; isPayable: boolean };

/** What it takes to create the contract. One that cannot be created is refused. */
export function getConstructor({ name, kind, abi, creation }: Contract): Constructor {
  const refusal = (cause: string): CupelError =>
    new CupelError("NOT_DEPLOYABLE", `${sanitize(name, 120)} ${cause}`);
  if (kind === "interface" || kind === "abstract") {
    const what = kind === "interface" ? "an interface" : "abstract";
    throw refusal(`is ${what}, so it has no code to run. Name a contract that implements it.`);
  }
  if (creation.object === "0x") throw refusal("has no bytecode. Rebuild the project.");
  const declared = abi.find((item) => item.type === "constructor");
  return {
    inputs: declared?.inputs ?? [],
    isPayable: declared?.stateMutability === "payable" || declared?.payable === true,
  };
}
