// Marks what the target functions' arguments are held to: each enum's members, and UTF-8 in a suite.
import type { AbiParameter } from "viem";
import { TypeKind } from "../../evm/enums.js";
import type { Evm } from "../../evm/evm.js";
import { callTestContract } from "../../harness/set-up.js";
import { bytesToHex } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { listBuilds, type Target } from "../campaign/target.js";
import { type TargetFunction, waiting, withTree } from "../generation/call.js";
import { branch, isResizable, type Tree, zeroTree } from "../generation/tree.js";
import { getPart, type ValueType } from "../generation/value-type.js";
import { toWords } from "../generation/words.js";
import { encodeCalldata } from "../sequence/steps.js";

/** Gives the number of members of the enum that has this name and stands at this leaf, or 0. */
type CountMembers = (name: string, leaf: ValueType) => number;

const ENUM = /^enum ([^[]+)/;
const LAST_VALUE = 255;
const PROBE_GAS = 1_000_000n;

/** By the name that `internalType` gives it, the sizes of the enums of that name. */
function listEnumSizes(target: Target): Map<string, Set<number>> {
  const sizes = new Map<string, Set<number>>();
  for (const { index } of listBuilds(target).flatMap(({ sources = {} }) =>
    Object.values(sources),
  )) {
    for (const { contract, name, variants } of index.definitions) {
      const key = contract === undefined ? name : `${contract}.${name}`;
      if (variants) getOrInsert(sizes, key, () => new Set<number>()).add(variants.length);
    }
  }
  return sizes;
}

function markFields(
  tuple: ValueType,
  params: readonly AbiParameter[],
  count: CountMembers,
): ValueType {
  const parts = tuple.parts.map((part, at) => mark(part, params[at] as AbiParameter, count));
  return { ...tuple, parts };
}

function mark(valueType: ValueType, param: AbiParameter, count: CountMembers): ValueType {
  if (valueType.kind === TypeKind.Array)
    return { ...valueType, parts: valueType.parts.map((part) => mark(part, param, count)) };
  if ("components" in param) return markFields(valueType, param.components, count);
  const name = ENUM.exec(param.internalType ?? "")?.[1];
  return name ? { ...valueType, members: count(name, valueType) } : valueType;
}

function markStrings(valueType: ValueType): ValueType {
  const onlyUtf8 = valueType.kind === TypeKind.String;
  return { ...valueType, onlyUtf8, parts: valueType.parts.map(markStrings) };
}

/** Zeros, but for the leaf. Each array has an element. */
function treeWith(valueType: ValueType, leaf: ValueType, value: number): Tree {
  if (valueType === leaf) return { valueType, words: toWords(BigInt(value)), children: [] };
  if (valueType.parts.length === 0) return zeroTree(valueType);
  const length = isResizable(valueType) ? 1 : Math.max(valueType.length, valueType.parts.length);
  return branch(
    valueType,
    Array.from({ length }, (_, at) => treeWith(getPart(valueType, at), leaf, value)),
  );
}

/**
 * Two files can each declare an enum of one name, and the ABI does not say which is meant. The
 * decoder does: it refuses the first value past the members in just as many steps as any greater one.
 */
function chooseSize(sizes: number[], countSteps: (value: number) => number | undefined): number {
  const greatest = Math.max(...sizes);
  const refused = countSteps(LAST_VALUE);
  if (refused === undefined || refused === countSteps(0)) return greatest;
  return Math.min(greatest, ...sizes.filter((size) => countSteps(size) === refused));
}

export function restrictArguments(
  targetFunctions: TargetFunction[],
  evm: Evm,
  target: Target,
): TargetFunction[] {
  const known = listEnumSizes(target);
  /** Of a call that reverts without data. */
  const countSteps = (targetFunction: TargetFunction, tree: Tree): number | undefined => {
    const data = bytesToHex(encodeCalldata(withTree({ ...waiting(0, 0), targetFunction }, tree)));
    const message = { from: target.config.deployer, to: targetFunction.address, data };
    const before = evm.checkpoint();
    let steps = 0;
    const run = callTestContract(evm, { ...message, gasLimit: PROBE_GAS });
    const { status, output } = run({ step: () => void steps++ });
    evm.restore(before);
    return status === "revert" && output.length === 0 ? steps : undefined;
  };
  return targetFunctions.map((one) => {
    if (!one.function) return one;
    const count: CountMembers = (name, leaf) => {
      const sizes = [...(known.get(name) ?? [0])];
      if (sizes.length === 1) return sizes[0] as number;
      return chooseSize(sizes, (value) => countSteps(one, treeWith(one.valueType, leaf, value)));
    };
    const valueType = markFields(one.valueType, one.function.inputs, count);
    return { ...one, valueType: target.suite ? markStrings(valueType) : valueType };
  });
}
