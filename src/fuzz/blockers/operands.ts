// Puts the operands of a branch in the words of the source.
import { getFieldKeys } from "../../abi/abi-type.js";
import { Op } from "../../evm/enums.js";
import { INTS } from "../../evm/fuzz-loop/driver.js";
import { toSlot, wordToHex } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { StorageLayout } from "../../project/types.js";
import type { StorageLocation } from "../../storage-layout/layout.js";
import { nameUsedSlot, type Preimages } from "../../storage-layout/name-slot.js";
import { type Call, decodeArgumentTree } from "../generation/call.js";
import { join } from "../generation/tree.js";
import { encodeCalldata } from "../sequence/steps.js";
import type { Blocker, BlockerOperand } from "./blocker.js";
import type { MappedCode } from "./mapped-code.js";
import type { TaintedBytes, TaintOrigin } from "./taint.js";
import type { Comparison, Fact } from "./taint-tracer.js";

export type Naming = {
  /** The contract of the branch, whose own variables need no prefix. */
  mapped: MappedCode;
  preimages: Preimages;
  getLayout(mapped: MappedCode): StorageLayout | undefined;
  /** The source of the condition, or of its part that compares. */
  text: string;
};

const MAX_DECIMAL = 1n << 128n;
const SIGNED_TYPE = /^int\d*\b/;
/** A minus sign that is no subtraction, or a signed type. */
const SIGNED_TEXT = /[=(,]\s*-|\bint\d*\b/;

/** For each byte of a call's data, the argument that it belongs to. */
export function mapArgumentBytes(call: Call, suffix = ""): TaintedBytes {
  const named = (name: string, size: number, type = "bytes"): TaintedBytes =>
    new Array(size).fill([{ kind: "argument", name: name + suffix, type }]);
  const { function: item } = call.targetFunction;
  if (!item) return named("msg.data", encodeCalldata(call).length);
  const keys = getFieldKeys(item.inputs);
  const [heads, tails]: [TaintedBytes[], TaintedBytes[]] = [[new Array(4).fill(undefined)], []];
  for (const [index, part] of decodeArgumentTree(call).children.entries()) {
    const size = (32 * join(part, []).length) / INTS;
    const bytes = named(keys[index] as string, size, item.inputs[index]?.type);
    heads.push(part.valueType.dynamic ? new Array(32).fill(undefined) : bytes);
    if (part.valueType.dynamic) tails.push(bytes);
  }
  return [...heads, ...tails].flat();
}

/** `tested` is the word on which the jump depends. */
export function describeOperands(
  fact: Fact,
  tested: bigint,
  naming: Naming,
): Pick<Blocker, "operands" | "relation"> {
  if (!fact?.comparison) return { operands: [getOperand(tested, fact?.origins, naming, false)] };
  const { op, operands } = fact.comparison;
  const [first, second] =
    getWeight(operands[0]) >= getWeight(operands[1]) ? operands : [operands[1], operands[0]];
  const signed = isSigned(fact.comparison, naming);
  const read = (word: bigint): bigint => (signed ? BigInt.asIntN(256, word) : word);
  const areAddresses = operands.some(({ origins }) => isAddress(origins, naming));
  const order = read(first.value) < read(second.value) ? "<" : ">";
  const unequal = op >= Op.LT && op <= Op.SGT ? order : "!=";
  return {
    operands: [first, second].map(({ value, origins }) =>
      getOperand(read(value), origins, naming, areAddresses),
    ),
    relation: first.value === second.value ? "==" : unequal,
  };
}

/** A test for equality does not tell, so a word is negative only if the source gives a reason. */
function isSigned({ op, operands }: Comparison, naming: Naming): boolean {
  if (op >= Op.LT && op <= Op.SGT) return op >= Op.SLT;
  const getTypes = (origin: TaintOrigin): string[] => {
    if (origin.kind === "storage")
      return getLocations(origin, naming).map(({ type }) => type.label);
    return origin.kind === "argument" ? [origin.type] : [];
  };
  const types = operands.flatMap(({ origins = [] }) => origins.flatMap(getTypes));
  return SIGNED_TEXT.test(naming.text) || types.some((type) => SIGNED_TYPE.test(type));
}

/** What the caller can change comes first, and a constant last. */
function getWeight({ origins = [] }: Comparison["operands"][0]): number {
  return origins.some(({ kind }) => kind === "argument") ? 2 : Math.min(1, origins.length);
}

function isAddress([origin, other]: readonly TaintOrigin[] = [], naming: Naming): boolean {
  if (origin?.kind !== "storage")
    return !other && origin?.kind !== "hash" && origin?.type === "address";
  const [variable, neighbour] = getLocations(origin, naming);
  return !neighbour && /^(address|contract )/.test(variable?.type.label ?? "");
}

function printWord(word: bigint, isHex: boolean, isHash: boolean): string {
  if (!isHex && word < MAX_DECIMAL && word > -MAX_DECIMAL) return `${word}`;
  return isHash && !isHex ? wordToHex(word) : `0x${BigInt.asUintN(256, word).toString(16)}`;
}

function getOperand(
  word: bigint,
  origins: readonly TaintOrigin[] = [],
  naming: Naming,
  isHex: boolean,
): BlockerOperand {
  const lists = { arguments: [] as string[], storage: [] as string[], context: [] as string[] };
  for (const origin of origins) {
    if (origin.kind === "storage") lists.storage.push(...getVariables(origin, naming));
    else if (origin.kind === "argument") lists.arguments.push(origin.name);
    else if (origin.kind === "context") lists.context.push(origin.name);
  }
  const filled = Object.entries(lists)
    .filter(([, names]) => names.length > 0)
    .map(([key, names]) => [key, [...new Set(names)].map((name) => sanitize(name, 160))]);
  const hashed = origins.some(({ kind }) => kind === "hash");
  return {
    value: printWord(word, isHex, hashed),
    ...Object.fromEntries(filled),
    ...(hashed && { hashed }),
  };
}

type Stored = Extract<TaintOrigin, { kind: "storage" }>;

/** Of the variables that share a slot, those whose bits were kept. */
function getLocations({ mapped, slot, bits }: Stored, naming: Naming): StorageLocation[] {
  const layout = mapped && naming.getLayout(mapped);
  return nameUsedSlot(layout, slot, naming.preimages).filter(({ offset, type }) => {
    const size = Math.min(32, Number(type.numberOfBytes));
    return BigInt.asUintN(8 * size, bits >> BigInt(8 * offset)) !== 0n;
  });
}

function getVariables(origin: Stored, naming: Naming): string[] {
  const { mapped, slot } = origin;
  const names = getLocations(origin, naming).map(({ path }) =>
    path.replace(/\b0x(?=\w{40}\b)0{20,39}/g, "0x"),
  );
  const prefix = mapped && mapped !== naming.mapped ? `${mapped.contract.name}.` : "";
  return (names.length > 0 ? names : [`slot ${toSlot(slot)}`]).map((name) => prefix + name);
}
