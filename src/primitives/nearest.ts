import { distance } from "fastest-levenshtein";
import { sanitize } from "./sanitize.js";

/** The known name closest to a mistyped one, if any is close enough to be what was meant. */
export function nearest(typed: string, known: Iterable<string>): string | undefined {
  const wanted = typed.slice(0, 200).toLowerCase();
  let best: string | undefined;
  let bestScore = Math.max(2, Math.floor(wanted.length / 2)) + 1;
  for (const name of known) {
    const candidate = name.slice(0, 200).toLowerCase();
    const edits = distance(wanted, candidate);
    // A name that holds what was typed is a fair guess however much longer it is.
    const holdsIt = wanted.length >= 3 && candidate.includes(wanted);
    const score = holdsIt ? Math.min(edits, 2 + edits / 1000) : edits;
    if (score < bestScore) [best, bestScore] = [name, score];
  }
  return best;
}

/** A sentence to append to an error, with its leading space; empty when nothing is near. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const name = nearest(typed, known);
  return name === undefined ? "" : ` Did you mean ${sanitize(name, 120)}?`;
}
