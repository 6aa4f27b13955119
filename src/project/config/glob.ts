// Globs as forge reads them. Unlike in a shell, `*` and `?` match a `/` too.

import { posix } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const MAX_LENGTH = 4096;
const MAX_DEPTH = 100;

type Part =
  | { kind: "one"; fits(character: string): boolean }
  | { kind: "any" }
  | { kind: "choice"; branches: Part[][] };

const ANY: Part = { kind: "any" };
const SLASH = literal("/");
/** `**` and a slash: no folder, or any number of them. */
const FOLDERS: Part = { kind: "choice", branches: [[], [ANY, SLASH]] };

/** Tests a path from the project's root, with forward slashes. */
export type Glob = (path: string) => boolean;

/**
 * As in forge, a pattern also matches a file whose name contains its text, and may start with `./`.
 * Given the `root`, the absolute path is tried as well. `label` names the setting in an error.
 *
 * @example parseGlob("test/{unit,fuzz}/**", "skip")("test/unit/Vault.t.sol") // true
 */
export function parseGlob(pattern: string, label: string, root?: string): Glob {
  const refuse = (cause: string): never => {
    const message = `${label} is not a valid glob: "${sanitize(pattern, 200)}" ${cause}. Write one such as "test/unit/**".`;
    throw new CupelError("INVALID_CONFIG", message);
  };
  if (pattern.length > MAX_LENGTH) refuse(`is longer than ${MAX_LENGTH} characters`);
  const parts = parseParts([...pattern], refuse);
  const matches = (path: string): boolean => {
    const characters = [...path];
    const start = new Uint8Array(characters.length + 1).fill(1, 0, 1);
    return advance(parts, characters, start)[characters.length] === 1;
  };
  return (path) =>
    matches(path) ||
    posix.basename(path).includes(pattern) ||
    (pattern.startsWith("./") && matches(`./${path}`)) ||
    (root !== undefined && matches(posix.join(root.replaceAll("\\", "/"), path)));
}

/** From the places in a path where some parts may start, to where they may end. Nothing backtracks. */
function advance(parts: Part[], path: string[], starts: Uint8Array): Uint8Array {
  let places = starts;
  for (const part of parts) {
    const first = places.indexOf(1);
    if (first < 0) break;
    const next = new Uint8Array(places.length);
    if (part.kind === "any") next.fill(1, first);
    else if (part.kind === "one") {
      for (let at = first; at < path.length; at++)
        if (places[at] && part.fits(path[at] as string)) next[at + 1] = 1;
    } else {
      for (const branch of part.branches)
        for (const [at, isEnd] of advance(branch, path, places).entries()) if (isEnd) next[at] = 1;
    }
    places = next;
  }
  return places;
}

function parseParts(text: string[], refuse: (cause: string) => never): Part[] {
  let parts: Part[] = [];
  const open: { outer: Part[]; branches: Part[][] }[] = [];
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    const group = open.at(-1);
    if (character === "*" && text[at + 1] === "*") {
      const startsFolder = parts.length === 0 || text[at - 1] === "/";
      const isFolders = startsFolder && text[at + 2] === "/";
      at += isFolders ? 2 : 1;
      parts.push(isFolders && at < text.length - 1 ? FOLDERS : ANY);
    } else if (character === "*") parts.push(ANY);
    else if (character === "?") parts.push({ kind: "one", fits: () => true });
    else if (character === "\\") parts.push(literal(text[++at] ?? refuse("ends in a backslash")));
    else if (character === "[") {
      const isNegated = text[at + 1] === "!" || text[at + 1] === "^";
      const from = at + (isNegated ? 2 : 1);
      at = text.indexOf("]", from + 1);
      if (at < 0) refuse("has a [ that is not closed");
      parts.push(parseClass(text.slice(from, at).join(""), isNegated, refuse));
    } else if (character === "{") {
      if (open.length >= MAX_DEPTH) refuse(`has more than ${MAX_DEPTH} levels of braces`);
      open.push({ outer: parts, branches: [] });
      parts = [];
    } else if (character === "," && group) {
      group.branches.push(parts);
      parts = [];
    } else if (character === "}") {
      const { outer, branches } = open.pop() ?? refuse("has a } that closes nothing");
      // forge drops an empty choice: `a{,b}` does not match `a`.
      const filled = [...branches, parts].filter((branch) => branch.length > 0);
      parts = outer;
      if (filled.length > 0) parts.push({ kind: "choice", branches: filled });
    } else parts.push(literal(character));
  }
  return open.length > 0 ? refuse("has a { that is not closed") : parts;
}

function parseClass(members: string, isNegated: boolean, refuse: (cause: string) => never): Part {
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)].map(([, low = "", high = low]) =>
    high < low ? refuse("has a range that runs backwards") : { low, high },
  );
  const fits = (character: string): boolean =>
    ranges.some(({ low, high }) => low <= character && character <= high) !== isNegated;
  return { kind: "one", fits };
}

function literal(wanted: string): Part {
  return { kind: "one", fits: (character) => character === wanted };
}
