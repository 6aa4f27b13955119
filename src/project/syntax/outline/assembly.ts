import type { InlineAssembly } from "solidity-ast";
import { descendants, getAssemblyText, listExternalReferences, type MaybeNode } from "../nodes.js";

/** What a block of assembly does to storage. Variables are given by their declaration's id. */
export type AssemblyEffects = {
  /** The variables whose `.slot` may be stored to. */
  written: number[];
  /** The instructions that write where no variable says. */
  opaque: string[];
  /** Each `pointer.slot := …`, with the variables whose slots the value is made from. */
  assignments: { pointer: number; from: number[] }[];
};

const WRITING = ["sstore", "tstore", "delegatecall", "callcode"];

export function assemblyEffects(block: InlineAssembly): AssemblyEffects {
  const references = listExternalReferences(block).filter(({ isSlot }) => isSlot);
  const getSlot = (node: MaybeNode): number[] =>
    references.filter(({ src }) => src === node?.src).map(({ declaration }) => declaration);
  const mentioned = references.map(({ declaration }) => declaration);

  const opaque = WRITING.filter((name) => getAssemblyText(block).includes(`${name}(`));
  const effects: AssemblyEffects = { written: [], opaque, assignments: [] };
  for (const node of descendants(block)) {
    if (node.nodeType === "YulFunctionCall" && WRITING.includes(node.functionName.name)) {
      const { name } = node.functionName;
      const named = name.endsWith("store") ? getSlot(node.arguments[0]) : [];
      effects.written.push(...named);
      if (named.length === 0) opaque.push(name);
    } else if (node.nodeType === "YulAssignment") {
      for (const pointer of node.variableNames.flatMap(getSlot)) {
        effects.assignments.push({ pointer, from: descendants(node.value).flatMap(getSlot) });
      }
    }
  }
  // A computed slot, such as a mapping's entry, may come from any that the block mentions.
  if (opaque.includes("sstore")) effects.written.push(...mentioned);
  return effects;
}
