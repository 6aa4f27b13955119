import type { Abi, AbiFunction } from "viem";
import type { Node } from "../../chain/node.js";
import { refusalOf } from "../../chain/rpc.js";
import { type AbiType, typeOf, type Value } from "../../decode/abi-type.js";
import { encodeValues } from "../../decode/encode.js";
import { selectorOf, signatureOf } from "../../decode/functions.js";
import { maskOf } from "../../decode/storage/layout.js";
import { variableNamed } from "../../decode/storage/locate.js";
import { CupelError } from "../../errors.js";
import { wordToHex } from "../../evm/bytes.js";
import type { Address } from "../../evm/types.js";
import type { StorageLayout } from "../../solidity/types.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import { STRANGER } from "../replay.js";

/** OpenZeppelin's `InvalidInitialization()`, and the words of its older versions. */
const ALREADY_DONE = /0xf92ee8a9|InvalidInitialization|already (been )?initiali[sz]ed/i;
const LONGEST_ARRAY = 1024;

/** `unknown`: the call failed, but perhaps only for the arguments that were made up for it. */
export type Initializer = { name: string; signature: string; state: "open" | "closed" | "unknown" };

/** Calls each initializer of an implementation as a stranger. `marked` are those known by a modifier. */
export async function tryInitializers(
  node: Node,
  address: Address,
  abi: Abi,
  marked: string[],
  task: Task,
): Promise<Initializer[]> {
  const candidates = abi
    .filter((item): item is AbiFunction => item.type === "function")
    .filter(({ stateMutability }) => stateMutability !== "view" && stateMutability !== "pure")
    .filter(({ name }) => marked.includes(name) || /^(re)?init(iali[sz]e|$|[A-Z_\d])/.test(name));
  const initializers: Initializer[] = [];
  for (const item of candidates) {
    const args = encodeValues(
      item.inputs,
      item.inputs.map((input) => sampleOf(typeOf(input))),
    );
    const call = { from: STRANGER, to: address, data: selectorOf(item) + args.slice(2) };
    const state = await node.request("eth_call", [call, "latest"], task).then(
      () => "open" as const,
      (error) => {
        const refusal = refusalOf(error);
        if (!refusal) throw error;
        return ALREADY_DONE.test(`${refusal.data} ${refusal.reason}`) ? "closed" : "unknown";
      },
    );
    initializers.push({ name: item.name, signature: inert(signatureOf(item)), state });
  }
  return initializers;
}

/** Whether OpenZeppelin's `_initialized` is still zero, so that its modifier lets a first call in. */
export async function isUnlocked(
  node: Node,
  address: Address,
  layout: StorageLayout,
  task: Task,
): Promise<boolean> {
  try {
    const flag = variableNamed(layout, "_initialized");
    const params = [address, wordToHex(flag.slot), "latest"];
    return ((await node.quantity("eth_getStorageAt", params, task)) & maskOf(flag)) === 0n;
  } catch (error) {
    if (error instanceof CupelError && error.code === "UNKNOWN_VARIABLE") return false;
    throw error;
  }
}

function sampleOf(type: AbiType): Value {
  switch (type.kind) {
    case "integer":
      return 1n;
    case "address":
      return STRANGER;
    case "bool":
      return true;
    case "fixedBytes":
      return `0x${"01".repeat(type.size)}`;
    case "bytes":
      return "0x";
    case "string":
      return "a";
    case "array":
      return Array(Math.min(type.length ?? 1, LONGEST_ARRAY)).fill(sampleOf(type.element));
    case "tuple":
      return type.fields.map((field) => sampleOf(field.type));
  }
}
