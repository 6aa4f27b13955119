import type { Abi, AbiFunction } from "viem";
import { type AbiType, typeOf, type Value } from "../../decode/abi-type.js";
import { encodeValues } from "../../decode/encode.js";
import { selectorOf, signatureOf } from "../../decode/functions.js";
import { maskOf } from "../../decode/storage/layout.js";
import { variableNamed } from "../../decode/storage/locate.js";
import { CupelError } from "../../errors.js";
import { hexToBuffer } from "../../evm/bytes.js";
import type { Address, Hex } from "../../evm/types.js";
import type { StorageLayout } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import { STRANGER } from "../replay.js";
import type { Scene } from "./rehearsal.js";

/** OpenZeppelin's `InvalidInitialization()`, and the words of its older versions. */
const ALREADY_DONE = /^0xf92ee8a9|already (been )?initiali[sz]ed/i;
/** Its errors for a caller who is not the owner or lacks a role, and their older words. */
const NOT_ALLOWED = /^0x(118cdaa7|e2517d3f|068ca9d8)|caller is not the owner|is missing role/;
const LONGEST_ARRAY = 1024;

export type Attempt = {
  /**
   * `once` and `always`: a stranger's call succeeds, and a second one fails or succeeds too.
   * `unknown`: the call failed, but perhaps only for the arguments that were made up for it.
   */
  state: "once" | "always" | "locked" | "guarded" | "unknown";
  /** Whether OpenZeppelin's `_initialized` is zero in the implementation, which lets a first call in. */
  isUninitialized: boolean;
};

export function writesState(item: Abi[number]): item is AbiFunction {
  return item.type === "function" && !["view", "pure"].includes(item.stateMutability);
}

/** Those that are named like one, and those `marked` by a modifier. */
export function initializersOf(abi: Abi, marked: string[]): AbiFunction[] {
  return abi
    .filter(writesState)
    .filter(({ name }) => marked.includes(name) || /^(re)?init(iali[sz]e|$|[A-Z_\d])/.test(name));
}

export function nameOf(item: AbiFunction): string {
  return inert(signatureOf(item));
}

/** Calls an initializer as a stranger, on a proxy or else on the implementation. */
export async function attempt(
  scene: Scene,
  item: AbiFunction,
  layout: StorageLayout,
  to: Address = scene.implementation,
): Promise<Attempt> {
  const args = encodeValues(
    item.inputs,
    item.inputs.map((input) => sampleOf(typeOf(input))),
  );
  const data: Hex = `${selectorOf(item)}${args.slice(2)}`;
  const trace = await scene.call(to, data);
  const isUninitialized = await hasZeroFlag(scene, layout);
  const isReached = trace.frames.some(({ codeAddress }) => codeAddress === scene.implementation);
  if (!isReached) return { state: "unknown", isUninitialized };
  if (trace.status !== "success") return { state: refusalIn(trace.output), isUninitialized };
  const { status } = await scene.call(to, data);
  return { state: status === "success" ? "always" : "once", isUninitialized };
}

function refusalIn(output: Hex): Attempt["state"] {
  const text = `${output} ${hexToBuffer(output).toString("latin1")}`;
  if (ALREADY_DONE.test(text)) return "locked";
  return NOT_ALLOWED.test(text) ? "guarded" : "unknown";
}

async function hasZeroFlag(scene: Scene, layout: StorageLayout): Promise<boolean> {
  try {
    const flag = variableNamed(layout, "_initialized");
    return ((await scene.read(flag.slot)) & maskOf(flag)) === 0n;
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
