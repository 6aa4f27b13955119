import { runInNewContext } from "node:vm";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Source } from "./source.js";

const TIME_LIMIT_MS = 3000;

export type Match = { path: string; line: number; text: string; column: number };
export type SearchOptions = { regex?: boolean | undefined; caseSensitive?: boolean | undefined };

/** Every line that holds some text, or matches a regular expression. */
export function search(sources: Source[], query: string, options: SearchOptions): Match[] {
  const pattern = toPattern(query, options);
  const run = (): Match[] =>
    sources.flatMap(({ name, text: { content } }) =>
      content.split(/\r?\n/).flatMap((text, index) => {
        const column = text.search(pattern);
        return column < 0 ? [] : { path: name, line: index + 1, text, column };
      }),
    );
  if (!options.regex) return run();
  try {
    // Nothing else can interrupt an expression that backtracks without end.
    return runInNewContext("run()", { run }, { timeout: TIME_LIMIT_MS });
  } catch {
    const message = `The expression took more than ${TIME_LIMIT_MS / 1000} s. Simplify its repetitions.`;
    throw new CupelError("LIMIT_EXCEEDED", message);
  }
}

function toPattern(query: string, { regex, caseSensitive }: SearchOptions): RegExp {
  if (query.trim() === "" || /[\r\n]/.test(query)) {
    const message = "query is empty or has a line break. Give text that stands on one line.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  try {
    const source = regex ? query : query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp(source, caseSensitive ? "" : "i");
  } catch (error) {
    const message = `${sanitize(getErrorMessage(error))}. Correct it, or leave out regex to search for the text.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
}
