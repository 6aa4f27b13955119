import { CupelError, type ErrorCode } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const EXCERPT = 30;
const SPACE = /(?:\s|\/\/[^\n]*|\/\*[\s\S]*?\*\/)*/y;

/** A place in the text of a sequence, which moves forward. Comments count as space. */
export class SequenceReader {
  readonly text: string;
  /** Always at a token, or at the end. */
  at = 0;

  constructor(text: string) {
    this.text = text;
    this.#skip(0);
  }

  get isAtEnd(): boolean {
    return this.at >= this.text.length;
  }

  /** Moves past what a sticky pattern or a mark matches here, if it does. */
  take(wanted: RegExp | string): string | undefined {
    const found = this.peek(wanted);
    if (found !== undefined) this.#skip(found.length);
    return found;
  }

  peek(wanted: RegExp | string): string | undefined {
    if (typeof wanted === "string")
      return this.text.startsWith(wanted, this.at) ? wanted : undefined;
    wanted.lastIndex = this.at;
    return wanted.exec(this.text)?.[0];
  }

  expect(wanted: RegExp | string, description: string): string {
    const found = this.take(wanted);
    if (found === undefined) throw this.unexpected(description);
    return found;
  }

  unexpected(description: string): CupelError {
    const message = `Could not parse that transaction sequence: expected ${description}.`;
    return mistakeAt(this.text, this.at, message);
  }

  #skip(length: number): void {
    SPACE.lastIndex = this.at + length;
    SPACE.test(this.text);
    this.at = SPACE.lastIndex;
  }
}

/** An error that shows where in the text its cause is. */
export function mistakeAt(
  text: string,
  at: number,
  message: string,
  code: ErrorCode = "INVALID_ARGUMENT",
): CupelError {
  const lines = text.slice(0, at).split("\n");
  const [line, column] = [lines.length, (lines.at(-1) as string).length + 1];
  const before = `${at > EXCERPT ? "…" : ""}${text.slice(Math.max(0, at - EXCERPT), at)}`;
  const after = `${text.slice(at, at + EXCERPT)}${text.length > at + EXCERPT ? "…" : ""}`;
  const place = text.includes("\n") ? `line ${line}, column ${column}` : `column ${column}`;
  const excerpt = sanitize(`${before}▶${after}`);
  return new CupelError(code, `${message} At ${place}: ${excerpt}`, { line, column });
}
