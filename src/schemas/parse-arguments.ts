import type { z } from "zod";
import { CupelError } from "../primitives/errors.js";
import { formatJsonPath } from "../primitives/json.js";
import { didYouMean } from "../primitives/nearest.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";

const MAX_NESTING = 64;
const MAX_PROBLEMS = 5;

type Issue = z.core.$ZodIssue;

/** Parses a tool's arguments strictly. Messages name the argument and never repeat its value. */
export function parseToolArguments<Input extends z.ZodObject>(
  tool: { input: Input },
  given: Record<string, unknown>,
): z.output<Input> {
  refuseDeepNesting(given, 0);
  const known = Object.keys(tool.input.shape);
  // Clients that must fill in every field send null for those they mean to leave out.
  const present = Object.entries(given).filter(([, value]) => value !== null);
  const unknown = present.map(([key]) => key).filter((key) => !known.includes(key));
  if (unknown.length > 0) throw refusal(unknown.map((key) => describeUnknown(key, known)));

  const parsed = tool.input.safeParse(Object.fromEntries(present), {
    reportInput: true,
    error: wordUnknownFields,
  });
  if (parsed.success) return parsed.data;
  throw refusal(parsed.error.issues.flatMap((issue) => describeIssue(issue, [])));
}

function refuseDeepNesting(value: unknown, depth: number): void {
  if (typeof value !== "object" || value === null) return;
  if (depth > MAX_NESTING) {
    throw new CupelError("LIMIT_EXCEEDED", `Arguments may nest ${MAX_NESTING} levels at most.`);
  }
  for (const child of Object.values(value)) refuseDeepNesting(child, depth + 1);
}

function refusal(problems: string[]): CupelError {
  const hidden = problems.length - MAX_PROBLEMS;
  const rest = hidden > 0 ? ` (${count(hidden, "more problem")} not shown.)` : "";
  return new CupelError("INVALID_ARGUMENT", problems.slice(0, MAX_PROBLEMS).join(" ") + rest);
}

function describeUnknown(key: string, known: string[]): string {
  const choices = known.length > 0 ? ` The arguments are ${known.join(", ")}.` : " There are none.";
  return `Unknown argument ${sanitize(key, 60)}.${didYouMean(key, known) || choices}`;
}

function describeIssue(issue: Issue, parent: PropertyKey[]): string[] {
  const path = [...parent, ...issue.path];
  const name = formatJsonPath(path);
  if (issue.code !== "custom" && issue.input === undefined) return [`${name} is required.`];
  switch (issue.code) {
    case "invalid_type":
      return [wrongType(name, [issue.expected], issue.input)];
    case "invalid_value":
      return [`${name} must be one of ${issue.values.map(String).join(", ")}.`];
    case "invalid_union":
      return describeUnion(issue, path);
    case "invalid_key":
      return issue.issues.flatMap((inner) => describeIssue(inner, path));
    case "too_small":
    case "too_big":
      return [`${name} must ${describeBound(issue)}.`];
    case "unrecognized_keys":
      return [`${name} ${issue.message}`];
    default: {
      const message = sanitize(issue.message, 600).replace(/[^.?)]$/, "$&.");
      return [path.length === 0 || message.startsWith(name) ? message : `${name}: ${message}`];
    }
  }
}

/** Only while zod parses does an issue know the schema, and so the fields that would be right. */
function wordUnknownFields(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys") return undefined;
  const [key = ""] = issue.keys;
  const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
  const hint = didYouMean(key, known) || ` Its fields are ${known.join(", ")}.`;
  return `has no field ${sanitize(key, 60)}.${hint}`;
}

function describeBound(issue: z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig): string {
  const isMinimum = issue.code === "too_small";
  const [inclusive, exclusive] = isMinimum ? ["at least", "above"] : ["at most", "below"];
  const words = issue.inclusive === false ? exclusive : inclusive;
  const bound = `${words} ${isMinimum ? issue.minimum : issue.maximum}`;
  const isLength = issue.origin === "string" || issue.origin === "array";
  return isLength ? `have a length of ${bound}` : `be ${bound}`;
}

/** Speaks of the alternative that has the value's type, or else lists the types. */
function describeUnion(issue: z.core.$ZodIssueInvalidUnion, path: PropertyKey[]): string[] {
  const types: string[] = [];
  for (const alternative of issue.errors) {
    const [first] = alternative;
    if (first?.path.length === 0 && first.code === "invalid_type") types.push(first.expected);
    else if (first?.path.length === 0 && first.code === "invalid_value") {
      types.push(...first.values.map((value) => JSON.stringify(value)));
    } else return alternative.flatMap((inner) => describeIssue(inner, path));
  }
  return [wrongType(formatJsonPath(path), types, issue.input)];
}

const TYPE_NAMES: Record<string, string> = {
  array: "an array",
  boolean: "a boolean",
  int: "a whole number",
  number: "a number",
  object: "an object",
  record: "an object",
  string: "a string",
};

function wrongType(name: string, expected: string[], value: unknown): string {
  const wanted = new Set(expected.map((type) => TYPE_NAMES[type] ?? type));
  const actual = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const given = wanted.has("a whole number") && actual === "number" ? "a fraction" : actual;
  return `${name} must be ${[...wanted].join(" or ")}, not ${TYPE_NAMES[given] ?? given}.`;
}
