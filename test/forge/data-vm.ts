import { decodeAbiParameters, encodeFunctionData, getAbiItem } from "viem";
import { toSignature } from "../../src/abi/functions.js";
import { cheatcodeAbi } from "../../src/cheatcodes/catalog.js";
import { Cheatcodes } from "../../src/cheatcodes/cheatcodes.js";
import { FOUNDRY, VM } from "../../src/cheatcodes/foundry.js";
import type { CheatOptions } from "../../src/cheatcodes/vm.js";
import { Evm } from "../../src/evm/evm.js";
import { bytesToHex, type Hex, hexToBytes } from "../../src/primitives/bytes.js";
import type { Call } from "./data-calls.js";

const abi = cheatcodeAbi();

/** A name that the arguments leave in doubt is a whole signature. */
function findItem({ name, args }: Call) {
  if (name.includes("(")) return abi.find((item) => toSignature(item) === name);
  return getAbiItem({ abi, name, args });
}

export function encodeCall(call: Call): Hex {
  return encodeFunctionData({ abi: [findItem(call)], args: call.args });
}

export function decodeAnswer(call: Call, isSuccess: boolean, output: Hex) {
  if (isSuccess) return decodeAbiParameters(findItem(call).outputs, output);
  if (call.isLoose) return "reverts";
  return `reverts: ${decodeAbiParameters([{ type: "string" }], `0x${output.slice(10)}`)}`;
}

/** Gives a function that calls a cheatcode in this process, as a transaction of its own. */
export function openVm(options: Partial<CheatOptions>) {
  const evm = new Evm({ hardfork: "osaka", chainId: FOUNDRY.chainId });
  new Cheatcodes(evm, { dialect: "foundry", ...options });
  return (call: Call) => {
    const data = hexToBytes(encodeCall(call));
    const { sender: from, gasLimit } = FOUNDRY;
    const { status, output } = evm.transact({ from, to: VM, data, gasLimit, simulated: true });
    return decodeAnswer(call, status === "success", bytesToHex(output));
  };
}
