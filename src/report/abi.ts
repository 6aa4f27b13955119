import {
  type DocumentProblem,
  formatProblemPosition,
} from "../contract-tools/document/document.js";
import type { GeneratedPackage } from "../contract-tools/package/write.js";
import {
  type AbiSummary,
  formatDeclaration,
  type OperationSummary,
} from "../contract-tools/summary.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import { indented, joinSections, noteLines } from "./sections.js";

export type Validation = Pick<AbiSummary, "counts" | "notes"> & {
  valid: boolean;
  errors: number;
  warnings: number;
  problems: DocumentProblem[];
};

export function renderSummary(summary: AbiSummary): string {
  const { name = "Contract", standards, events, errors, notes } = summary;
  const operations = (title: string, list: OperationSummary[]): string[] =>
    evenIfEmpty(
      `${title} Operations (${count(list.length, "function")})`,
      list.map((it) => `${formatDeclaration(it)}  [${it.tool}${it.guessed ? ", a guess" : ""}]`),
    );
  const eventRows = events.map(({ signature, resource }) => `${signature}  [${resource}]`);
  const errorRows = errors.map(({ signature }) => signature);
  return joinSections([
    [standards.length > 0 ? `${name} (${standards.join(", ")})` : name],
    operations("Read", summary.read),
    operations("Write", summary.write),
    operations("Payable", summary.payable),
    evenIfEmpty(`Events (${events.length})`, eventRows),
    evenIfEmpty(`Errors (${errors.length})`, errorRows),
    noteLines(notes),
  ]);
}

export function renderValidation(label: string, validation: Validation): string {
  const { valid, errors, warnings, problems, counts, notes } = validation;
  const unlisted = errors + warnings - problems.length;
  const functions = count(counts.read + counts.write + counts.payable, "function");
  const content = `${functions}, ${count(counts.events, "event")}, ${count(counts.errors, "custom error")}`;
  const verdict = valid
    ? `is valid: ${content}${warnings > 0 ? `; ${count(warnings, "warning")}` : ""}`
    : `is not valid: ${count(errors, "error")}, ${count(warnings, "warning")}`;
  return [
    ...problems.map((it) => `${formatProblemPosition(label, it)}: ${it.severity}: ${it.message}`),
    ...(unlisted > 0 ? [`… and ${unlisted} more.`] : []),
    ...noteLines(notes),
    `${sanitize(label)} ${verdict}.`,
  ].join("\n");
}

export function renderGenerated(generated: GeneratedPackage): string {
  const { name, folder, tools, resources, clientConfig, notes } = generated;
  return [
    `Wrote ${name} to ${folder}: ${count(tools.length, "tool")}, ${count(resources.length, "resource")}.`,
    ...noteLines(notes),
    "",
    "Run npm install there, then add this to your MCP client (README.md has more):",
    JSON.stringify(clientConfig, undefined, 2),
  ].join("\n");
}

function evenIfEmpty(title: string, rows: string[]): string[] {
  return [title, ...indented(rows.length > 0 ? rows : ["(none)"])];
}
