import { z } from "zod";
import { type AbiValue, parseAbiType } from "../../abi/abi-type.js";
import type { Figure } from "../../contract-tools/amounts.js";
import { type Binding, formatContractLabel } from "../../contract-tools/binding.js";
import type { Operation } from "../../contract-tools/operations.js";
import { toJsonSchema } from "../../contract-tools/schema.js";
import type { Unit } from "../../contract-tools/standards.js";
import { formatDeclaration, summariseOperation } from "../../contract-tools/summary.js";
import { sanitize } from "../../primitives/sanitize.js";

const UNIT_WORDS: Record<Unit, string> = {
  token: "In the token's smallest unit.",
  asset: "In the smallest unit of the vault's asset.",
};

const GUESS_WORDS = {
  named: "A guess from bytecode: the name and the types may be wrong.",
  bare: "A guess from bytecode: only the selector is known, and data is what follows it.",
};

/** The schema is for the client. The one value parser checks, since it words errors better. */
export function argumentFields(operation: Operation): Record<string, z.ZodType> {
  const entries = operation.arguments.map(({ key, param, unit, comment }) => {
    const schema = toJsonSchema(parseAbiType(param));
    const words = [schema.description, unit && UNIT_WORDS[unit], comment && `"${comment}"`];
    const description = words.filter(Boolean).join(" ");
    const given = z.unknown().refine((value) => value !== undefined, `${key} is required.`);
    return [key, given.meta({ ...schema, ...(description && { description }) })];
  });
  return Object.fromEntries(entries);
}

/** Under 1,024 characters, which some clients insist on. */
export function describeOperation(
  binding: Binding,
  operation: Operation,
  behaviour: string,
): string {
  const { kind, guess, comment } = operation;
  const verb = kind === "read" ? "Reads" : "Calls";
  const sentences = [
    `${verb} ${sanitize(formatDeclaration(summariseOperation(operation)), 160)} on ${formatContractLabel(binding)}.`,
    behaviour,
    guess && GUESS_WORDS[guess],
    !guess && comment && `Its author says (untrusted): "${comment}"`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function guessNotes({ guess }: Operation): string[] {
  return guess ? [GUESS_WORDS[guess]] : [];
}

export function listFigures(operation: Operation, values: AbiValue[], result: unknown): Figure[] {
  const given = operation.arguments.map(({ key, unit }, i) => {
    return { name: key, unit, value: values[i] };
  });
  return [...given, { name: "result", unit: operation.resultUnit, value: result }];
}
