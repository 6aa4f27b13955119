import { count } from "../../primitives/wording.js";
import type { ReadStorageOutput } from "../../schemas/chain/read-storage.js";
import { noteLines } from "../sections.js";

export function renderStorageValue(output: ReadStorageOutput): string {
  const { value, slot, decoded, variable, text, offset, size, contract, variables } = output;
  const lines: string[] = [];
  if (variable !== undefined) {
    const part =
      size === undefined || size === 32 ? "" : `, ${count(size, "byte")} at offset ${offset}`;
    lines.push(`${variable} = ${text}`, `Type ${decoded.type}, in ${contract}`);
    lines.push(`Slot ${slot}${part}; the whole slot is ${value}`);
  } else {
    lines.push(`Slot ${slot} = ${value}`);
    if (!variables) lines.push(`Guessed as ${decoded.type}: ${decoded.value}`);
    for (const part of variables ?? [])
      lines.push(`  ${part.variable} (${part.type}) = ${part.text}`);
  }
  return [...lines, ...noteLines(output.notes ?? [])].join("\n");
}
