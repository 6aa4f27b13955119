import { sanitize } from "../../primitives/sanitize.js";
import { inAscii } from "../../storage-layout/path.js";

/** A string literal in plain ASCII, so that nothing in it can hide from a reviewer. */
export function quoted(text: string): string {
  return inAscii(JSON.stringify(text));
}

export function object(opening: string, lines: string[], closing = ","): string[] {
  return [`${opening} {`, ...indent(lines), `}${closing}`];
}

export function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function json(value: unknown): string {
  const text = JSON.stringify(value, (key, field) =>
    key === "astId" || key === "contract" ? undefined : field,
  );
  return inAscii(text);
}

/** A path from the repository must not be able to end the comment that it stands in. */
export function typescriptComment(text: string): string {
  return sanitize(text).replaceAll("*/", "* /");
}
