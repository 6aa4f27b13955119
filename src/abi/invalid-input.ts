import { CupelError } from "../primitives/errors.js";
import { sanitize, sanitizeLines } from "../primitives/sanitize.js";

/** An error about one input: `LABEL is INPUT, which CAUSE`. */
export function refuse(label: string, input: unknown, cause: string): CupelError {
  const message =
    input === undefined
      ? `${label} is missing.`
      : `${label} is ${describeInput(input)}, which ${cause}`;
  return new CupelError("INVALID_ARGUMENT", message);
}

/** An input as an error quotes it: short, with hidden characters shown, since they may be the cause. */
export function describeInput(input: unknown): string {
  if (typeof input === "string") {
    const shown = sanitize(sanitizeLines(input.slice(0, 90)));
    return input.length > 90 ? `"${shown}…" (${input.length} characters)` : `"${shown}"`;
  }
  if (Array.isArray(input)) return `a list of ${input.length}`;
  if (typeof input === "object" && input !== null) return "an object";
  return sanitize(String(input), 90);
}
