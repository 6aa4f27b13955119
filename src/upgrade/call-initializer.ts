import type { AbiFunction } from "viem";
import { type AbiType, type AbiValue, parseAbiType } from "../abi/abi-type.js";
import { encodeValues } from "../abi/encode.js";
import { toSelector } from "../abi/functions.js";
import { type Address, type Hex, hexToBuffer } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { StorageLayout } from "../project/types.js";
import { getMask, type StorageLocation } from "../storage-layout/layout.js";
import { variableNamed } from "../storage-layout/locate.js";
import type { Trace, TraceAction } from "../trace/trace.js";
import { STRANGER } from "../verify/replay.js";
import type { Initializer } from "./initializers.js";
import type { UpgradeSetup } from "./upgrade-simulation.js";

/** OpenZeppelin's `InvalidInitialization()`, and the words of its older versions. */
const ALREADY_DONE = /^0xf92ee8a9|already (been )?initiali[sz]ed/i;
/** Its errors for a caller who is not the owner or lacks a role, and their older words. */
const NOT_ALLOWED = /^0x(118cdaa7|e2517d3f|068ca9d8)|caller is not the owner|is missing role/;
const LONGEST_ARRAY = 1024;
/** An integer may be the version, so high ones are tried too. These fit every integer type. */
const [LOW, HIGH, HIGHER] = [1n, 126n, 127n];

export type InitializerCall = {
  /**
   * `once` and `always`: a stranger's call succeeds, and a second one fails or succeeds too.
   * `entered`: it gets past the lock, and fails later.
   * `locked` and `guarded`: it is refused as too late or as a stranger's, whatever its arguments.
   * `unknown`: it fails, but perhaps only for the arguments that were made up for it.
   */
  state: "once" | "always" | "entered" | "locked" | "guarded" | "unknown";
  /** Whether `_initialized` is zero in the implementation, which lets a first call in. */
  isUninitialized: boolean;
};

/** Calls an initializer as a stranger, on a proxy or else on the implementation. */
export async function callInitializer(
  setup: UpgradeSetup,
  initializer: Initializer,
  layout: StorageLayout,
  to: Address = setup.implementation,
): Promise<InitializerCall> {
  const flag = flagIn(layout);
  const isUninitialized = !!flag && ((await setup.read(flag.slot)) & getMask(flag)) === 0n;
  const call = (integer: bigint): Promise<Trace> =>
    setup.call(to, getCalldata(initializer.item, integer));
  const refusals: InitializerCall["state"][] = [];
  for (const integer of [LOW, HIGH]) {
    const trace = await call(integer);
    const isReached = trace.frames.some(({ codeAddress }) => codeAddress === setup.implementation);
    if (!isReached) return { state: "unknown", isUninitialized };
    if (trace.status === "success") {
      const repeats = [await call(integer), await call(HIGHER)];
      const isRepeatable = repeats.some(({ status }) => status === "success");
      return { state: isRepeatable ? "always" : "once", isUninitialized };
    }
    refusals.push(refusalIn(trace, to, initializer, flag));
  }
  const state = refusals.includes("entered") ? "entered" : (refusals[0] ?? "unknown");
  return { state, isUninitialized };
}

function refusalIn(
  { output, frames }: Trace,
  to: Address,
  { item, isMarked, fixedLock, hasOtherModifier }: Initializer,
  flag: StorageLocation | undefined,
): InitializerCall["state"] {
  // What another contract answered says nothing of this one's lock or owner.
  const isOwn = frames.every(({ address, status }) => address === to || status === "success");
  const text = isOwn ? `${output} ${hexToBuffer(output).toString("latin1")}` : "";
  const hasNoArguments = item.inputs.length === 0;
  if (NOT_ALLOWED.test(text) && (hasNoArguments || hasOtherModifier)) return "guarded";

  const actions = frames.filter(({ address }) => address === to).flatMap((frame) => frame.actions);
  if (flag && actions.some((action) => changes(action, flag))) return "entered";
  const isSpent = flag && isMarked && actions.some((action) => readsHighest(action, flag));
  return ALREADY_DONE.test(text) && (hasNoArguments || fixedLock || isSpent) ? "locked" : "unknown";
}

function changes(action: TraceAction, flag: StorageLocation): boolean {
  if (action.type !== "sstore" || action.slot !== flag.slot) return false;
  return ((action.before ^ action.after) & getMask(flag)) !== 0n;
}

/** No version is above the flag's highest value. */
function readsHighest(action: TraceAction, flag: StorageLocation): boolean {
  if (action.type !== "sload" || action.slot !== flag.slot) return false;
  const value = action.value & getMask(flag);
  return flag.type.label === "bool" ? value !== 0n : value === getMask(flag);
}

function flagIn(layout: StorageLayout): StorageLocation | undefined {
  for (const name of ["_initialized", "initialized"]) {
    try {
      const flag = variableNamed(layout, name);
      if (/^(bool|uint\d+)$/.test(flag.type.label)) return flag;
    } catch (error) {
      if (!(error instanceof CupelError && error.code === "UNKNOWN_VARIABLE")) throw error;
    }
  }
  return undefined;
}

function getCalldata(item: AbiFunction, integer: bigint): Hex {
  const values = item.inputs.map((input) => getSample(parseAbiType(input), integer));
  return `${toSelector(item)}${encodeValues(item.inputs, values).slice(2)}`;
}

function getSample(type: AbiType, integer: bigint): AbiValue {
  switch (type.kind) {
    case "integer":
      return integer;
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
      return Array(Math.min(type.length ?? 1, LONGEST_ARRAY)).fill(
        getSample(type.element, integer),
      );
    case "tuple":
      return type.fields.map((field) => getSample(field.type, integer));
  }
}
