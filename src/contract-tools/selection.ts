import { describeInput } from "../abi/invalid-input.js";
import { CupelError } from "../primitives/errors.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import type { Operation } from "./operations.js";

/** Every tool's description takes room in each of a model's requests. */
export const MAX_UNFILTERED = 64;
const MAX_FILTERED = 128;

export type OperationFilter = {
  readOnly?: boolean | undefined;
  filter?: readonly string[] | undefined;
};

/** The operations to serve. A pattern that matches nothing is a mistake, and so are too many. */
export function selectOperations(
  all: Operation[],
  { readOnly, filter = [] }: OperationFilter,
): Operation[] {
  const patterns = filter.flatMap(splitPatterns);
  const matching = (pattern: string): Operation[] => {
    const found = all.filter((operation) => matches(operation, pattern));
    if (found.length > 0) return found;
    const names = all.map(({ item }) => item.name);
    const hint = didYouMean(pattern, names) || " Use names, with * for any text.";
    const message = `The filter ${describeInput(pattern)} matches no function.${hint}`;
    throw new CupelError("UNKNOWN_FUNCTION", message);
  };
  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const unwanted = patterns.filter((pattern) => pattern.startsWith("!"));
  const kept = new Set(wanted.length > 0 ? wanted.flatMap(matching) : all);
  for (const operation of unwanted.flatMap((it) => matching(it.slice(1)))) kept.delete(operation);
  const chosen = all.filter((it) => kept.has(it) && (!readOnly || it.kind === "read"));

  const most = patterns.length > 0 ? MAX_FILTERED : MAX_UNFILTERED;
  if (chosen.length <= most) return chosen;
  const names = sanitize([...new Set(chosen.map(({ item }) => item.name))].join(", "), 6000);
  throw new CupelError(
    "LIMIT_EXCEEDED",
    `That would be ${count(chosen.length, "tool")}; the limit is ${MAX_UNFILTERED}, or ${MAX_FILTERED} with a filter. ` +
      `Choose functions with filter (--filter), such as "get*,deposit". There are: ${names}`,
    { functions: chosen.length, limit: most },
  );
}

/** Splits at commas, but not at those inside a signature. */
function splitPatterns(text: string): string[] {
  const patterns = [""];
  let depth = 0;
  for (const character of text.replace(/\s/g, "")) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === "," && depth === 0) patterns.push("");
    else patterns[patterns.length - 1] += character;
  }
  return patterns.filter(Boolean);
}

function matches({ name, item, signature, selector }: Operation, pattern: string): boolean {
  const parts = pattern.toLowerCase().split("*");
  const names = pattern.includes("(") ? [signature] : [name, item.name];
  return pattern.toLowerCase() === selector || names.some((it) => fits(it.toLowerCase(), parts));
}

/** Whether a text is these parts with anything between them. A regular expression could backtrack. */
function fits(text: string, [first = "", ...rest]: string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.slice(at).endsWith(last);
}
