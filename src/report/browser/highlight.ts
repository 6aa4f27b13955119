import Prism from "prismjs/components/prism-core.js";
import "prismjs/components/prism-clike.js";
import "prismjs/components/prism-solidity.js";
import { type Child, h } from "./dom.js";

/** A run of text, and the kind of token that it is. */
export type Piece = [text: string, kind: string | undefined];

/** Prism's patterns can take quadratic time on text that is made to slow them. */
const LONGEST_FILE = 1_000_000;
const LONGEST_LINE = 5000;

Prism.manual = true;

/** The lines of Solidity source, as tokens. Prism's own HTML is not used. */
export function highlight(content: string): Piece[][] {
  const source = content.replace(/\n$/, "");
  const plain = source.split("\n");
  const grammar = Prism.languages.solidity;
  if (!grammar || source.length > LONGEST_FILE || plain.some((it) => it.length > LONGEST_LINE)) {
    return plain.map((line) => [[line, undefined]]);
  }
  const lines: Piece[][] = [[]];
  const add = (stream: Prism.TokenStream, kind?: string): void => {
    if (Array.isArray(stream)) for (const token of stream) add(token, kind);
    else if (typeof stream !== "string") add(stream.content, stream.type);
    else {
      for (const [index, text] of stream.split("\n").entries()) {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push([text, kind]);
      }
    }
  };
  add(Prism.tokenize(source, grammar));
  return lines;
}

export function drawPieces(pieces: Piece[]): Child {
  return pieces.map(([text, kind]) => (kind ? h("span", `token-${kind}`, text) : text));
}
