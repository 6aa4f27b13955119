import { cut } from "../abi/format.js";

/** More than models' tokenizers take for a line: hex and rare scripts cost them the most. */
export function tokensIn(line: string): number {
  let tokens = 1;
  for (const [piece] of line.matchAll(/[A-Z]?[a-z]{3,}|[A-Za-z0-9]+| +|[\s\S]/gu)) {
    if (piece.startsWith(" ")) tokens += piece.length > 1 ? 1 : 0;
    else if (/^[A-Z]?[a-z]{3,}$/.test(piece))
      tokens += piece.length / (piece.length > 14 ? 1.5 : 3);
    else if (piece.charCodeAt(0) < 128) tokens += Math.ceil(piece.length / 1.4);
    else tokens += Buffer.byteLength(piece);
  }
  return Math.ceil(tokens);
}

export function tokensInAll(lines: string[]): number {
  return lines.reduce((sum, line) => sum + tokensIn(line), 0);
}

/** What it costs to say that a line was cut. */
const CUT_TOKENS = 20;

/** The line, cut if it takes more than so many tokens. */
export function within(line: string, tokens: number): string {
  if (tokensIn(line) <= tokens) return line;
  let length = Math.min(line.length, Math.max(8, Math.floor(3 * tokens)));
  while (length > 8 && tokensIn(line.slice(0, length)) > tokens - CUT_TOKENS) {
    length = Math.floor(length * 0.9);
  }
  const short = cut(line, length);
  return tokensIn(short) < tokensIn(line) ? short : line;
}
