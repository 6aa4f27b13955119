import type { Abi, AbiFunction } from "viem";
import { toSelector, toSignature } from "../../abi/functions.js";
import type { Hex } from "../../primitives/bytes.js";

/** Where no function is payable, solc checks CALLVALUE once, before it looks at the selector. */
const REFUSES_ETHER = /^0x60[68]060405234(80)?15/;

/** A function that some code seems to dispatch on. */
export type EntryPoint = { selector: Hex; isPayable: boolean };

export async function findEntryPoints(code: Hex): Promise<EntryPoint[]> {
  const { abiFromBytecode } = await import("@shazow/whatsabi");
  const takesEther = !REFUSES_ETHER.test(code);
  return abiFromBytecode(code).flatMap((item) =>
    item.type === "function" && /^0x[0-9a-f]{8}$/.test(item.selector)
      ? { selector: item.selector as Hex, isPayable: takesEther && item.payable === true }
      : [],
  );
}

/** A known function with that selector, else one that takes raw bytes. Never a read. */
export function guessFunction({ selector, isPayable }: EntryPoint, known: Abi): AbiFunction {
  const stateMutability = isPayable ? "payable" : "nonpayable";
  const functions = known.filter((item) => item.type === "function");
  const [match, ...others] = functions.filter((item) => toSelector(item) === selector);
  if (match && others.every((other) => toSignature(other) === toSignature(match))) {
    return { ...match, stateMutability };
  }
  const inputs = [{ name: "data", type: "bytes" }];
  const name = `selector_${selector.slice(2)}`;
  return { type: "function", name, inputs, outputs: [], stateMutability };
}

/** The selector that a guessed function stands for, if nothing else is known of it. */
export function getBareSelector(item: AbiFunction): Hex | undefined {
  const digits = /^selector_([0-9a-f]{8})\(bytes\)$/.exec(toSignature(item))?.[1];
  return digits === undefined ? undefined : `0x${digits}`;
}
