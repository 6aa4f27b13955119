import { type CodeNode, descendants, listExternalReferences } from "../code-nodes.js";

/** What a block of assembly does to storage. Variables are given by their declaration's id. */
export type AssemblyEffects = {
  /** The variables whose `.slot` may be stored to. */
  written: number[];
  /** The instructions that write where no variable says. */
  opaque: string[];
  /** Each `pointer.slot := …`, with the variables whose slots the value is made from. */
  aims: { pointer: number; from: number[] }[];
};

const WRITING = ["sstore", "tstore", "delegatecall", "callcode"];

export function assemblyEffects(block: CodeNode): AssemblyEffects {
  const references = listExternalReferences(block).filter(({ isSlot }) => isSlot);
  const getSlot = (node: CodeNode | undefined): number[] =>
    references.filter(({ src }) => src === node?.src).map(({ declaration }) => declaration);
  const mentioned = references.map(({ declaration }) => declaration);

  const opaque = WRITING.filter((name) => block.operations?.includes(`${name}(`));
  const effects: AssemblyEffects = { written: [], opaque, aims: [] };
  for (const node of descendants(block)) {
    const instruction = node.functionName?.name ?? "";
    if (WRITING.includes(instruction)) {
      const named = instruction.endsWith("store") ? getSlot(node.arguments?.[0]) : [];
      effects.written.push(...named);
      if (named.length === 0) opaque.push(instruction);
    }
    for (const pointer of (node.variableNames ?? []).flatMap(getSlot)) {
      effects.aims.push({
        pointer,
        from: node.value ? descendants(node.value).flatMap(getSlot) : [],
      });
    }
  }
  // A computed slot, such as a mapping's entry, may come from any that the block mentions.
  if (opaque.includes("sstore")) effects.written.push(...mentioned);
  return effects;
}
