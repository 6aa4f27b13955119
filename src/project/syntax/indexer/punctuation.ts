import type { Span } from "../source-index.js";

/** Finds what the AST has no node for: brackets, semicolons and keywords. */
export class Punctuation {
  /** As Latin-1, each byte is one character. */
  readonly #bytes: string;

  constructor(content: string) {
    this.#bytes = Buffer.from(content).toString("latin1");
  }

  /** Where a pattern first matches from an offset on, outside comments. No string may be between. */
  find(pattern: RegExp, from: number): Span {
    const search = new RegExp(String.raw`//[^\r\n]*|/\*.*?\*/|(${pattern.source})`, "gs");
    search.lastIndex = from;
    for (let match = search.exec(this.#bytes); match; match = search.exec(this.#bytes)) {
      if (match[1]) return { start: match.index, end: search.lastIndex };
    }
    return { start: from, end: from };
  }
}
