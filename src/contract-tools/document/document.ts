import { CupelError } from "../../primitives/errors.js";
import { formatJsonPath, parseJson } from "../../primitives/json.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import type { ContractInterface } from "../interface.js";
import { type AbiProblem, checkEntries } from "./check.js";
import { type FoundEntries, findEntries } from "./containers.js";
import { findFault, findOffsets, type JsonPosition, toJsonPosition } from "./json-map.js";
import { STRUCT } from "./structs.js";

const MAX_ENTRIES = 10_000;
const MAX_PROBLEMS = 100;
const MAX_PER_MESSAGE = 5;
const JSON_START = /^\s*([[{]|"\s*[[{])/;

/** `path` leads to the value in the JSON. A position is there when the ABI came as text. */
export type DocumentProblem = Pick<AbiProblem, "severity" | "message"> &
  Partial<JsonPosition> & { path?: string };

export type AbiDocument = {
  contract: ContractInterface;
  /** The first hundred, errors before warnings. */
  problems: DocumentProblem[];
  errors: number;
  warnings: number;
};

/** Reads an ABI in any of its forms: text, or JSON that is parsed already. */
export function parseAbiDocument(input: unknown, contractName?: string): AbiDocument {
  if (typeof input !== "string") return readJson(input, undefined, contractName);
  const text = input.replace(/^\uFEFF/, "");
  if (text.trim() === "") return broken({ message: "It is empty." });
  if (text.includes("\0") || text.slice(0, 8).includes("\uFFFD"))
    return broken({ message: "It is not text." });
  if (/^\s*</.test(text)) return broken({ message: "It is HTML or XML, not an ABI." });
  const fence = text.search(/^```/m);
  if (fence >= 0) {
    const message = "It is in a Markdown block. Remove the lines of backticks.";
    return broken({ ...toJsonPosition(text, fence), message });
  }
  if (!JSON_START.test(text) && !JSON_START.test(withoutComments(text))) return readLines(text);
  const json = parseJson(text);
  if (json !== undefined) return readJson(json, text, contractName);
  const { offset = 0, cause = "it cannot be parsed" } = findFault(text) ?? {};
  return broken({ ...toJsonPosition(text, offset), message: `It is not valid JSON: ${cause}.` });
}

/** The interface, with the warnings as notes; or the errors, thrown. `label` names the source. */
export function requireValidAbi(document: AbiDocument, label: string): ContractInterface {
  const { contract, problems, errors, warnings } = document;
  const total = errors || warnings;
  const shown = problems.slice(0, Math.min(total, MAX_PER_MESSAGE));
  const lines = shown.map(
    (problem) => `${formatProblemPosition(label, problem)}: ${problem.message}`,
  );
  if (total > shown.length) {
    const rest = count(total - shown.length, errors ? "more error" : "more warning");
    lines.push(`cupel validate lists ${rest}.`);
  }
  if (errors > 0) throw new CupelError("INVALID_ARGUMENT", lines.join(" "));
  return { ...contract, notes: [...contract.notes, ...lines] };
}

export function formatProblemPosition(
  label: string,
  { line, column, path }: DocumentProblem,
): string {
  const position = line === undefined ? "" : `:${line}:${column}`;
  return `${sanitize(label)}${position}${path ? ` at ${path}` : ""}`;
}

function readJson(json: unknown, text: string | undefined, name?: string): AbiDocument {
  let held: FoundEntries;
  try {
    held = findEntries(json, name);
  } catch (error) {
    if (!(error instanceof CupelError) || error.code !== "INVALID_ARGUMENT") throw error;
    return broken({ message: error.message });
  }
  return check(held, (flaws) => {
    const paths = flaws.map((flaw) => [...held.path, ...flaw.path]);
    const offsets = text === undefined || paths.length === 0 ? [] : findOffsets(text, paths);
    return paths.map((path, i) => ({
      ...(text !== undefined && toJsonPosition(text, offsets[i] ?? 0)),
      ...(path.length > 0 && { path: formatJsonPath(path) }),
    }));
  });
}

/** Signatures, each ended by a line break or a semicolon outside its brackets. */
function readLines(text: string): AbiDocument {
  const code = withoutComments(text);
  const bare = code.replace(STRUCT, blank);
  const found: { text: string; offset: number }[] = [];
  let depth = 0;
  for (const { 0: piece, index } of bare.matchAll(/[^;\s][^;\r\n]*/g)) {
    const last = found.at(-1);
    const isNew = /^(function|event|error|constructor)\b/.test(piece);
    if (
      last &&
      !isNew &&
      (depth > 0 || /^(returns|external|public|view|pure)\b(?!\(\))/.test(piece))
    ) {
      last.text += ` ${piece}`;
    } else {
      found.push({ text: piece, offset: index });
      depth = 0;
    }
    depth += piece.split("(").length - piece.split(")").length;
  }
  const held = {
    entries: [...found.map((line) => line.text), ...(code.match(STRUCT) ?? [])],
    path: [],
  };
  return check(held, (flaws) =>
    flaws.map(({ path }) => toJsonPosition(text, found[path[0] as number]?.offset ?? 0)),
  );
}

/** Blanks stand in their place, so that offsets hold. */
function withoutComments(text: string): string {
  return text.replace(/\/\/.*|\/\*[\s\S]*?(\*\/|(?![\s\S]))|^[ \t]*#.*/gm, blank);
}

function blank(text: string): string {
  return " ".repeat(text.length);
}

function check(
  held: FoundEntries,
  locate: (flaws: AbiProblem[]) => Partial<DocumentProblem>[],
): AbiDocument {
  const { entries, contractName, userdoc, devdoc, guessed = [] } = held;
  if (entries.length > MAX_ENTRIES) {
    const message = `The ABI has ${entries.length} entries; the limit is ${MAX_ENTRIES}.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
  const { abi, flaws } = checkEntries(entries);
  const errors = flaws.filter((flaw) => flaw.severity === "error");
  const warnings = flaws.filter((flaw) => flaw.severity === "warning");
  const listed = [...errors, ...warnings].slice(0, MAX_PROBLEMS);
  const places = locate(listed);
  return {
    contract: { contractName, abi, userdoc, devdoc, guessed, notes: [] },
    problems: listed.map(({ severity, message }, i) => ({ severity, ...places[i], message })),
    errors: errors.length,
    warnings: warnings.length,
  };
}

function broken(problem: Omit<DocumentProblem, "severity">): AbiDocument {
  const contract = { abi: [], guessed: [], notes: [] };
  return { contract, problems: [{ severity: "error", ...problem }], errors: 1, warnings: 0 };
}
