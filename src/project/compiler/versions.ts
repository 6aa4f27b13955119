import { createRequire } from "node:module";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

const require = createRequire(import.meta.url);

/** A source, or anything else that holds solc to some ranges of versions. */
type Demand = { name: string; text: { pragmas: string[] } };

/** The solc that is installed with cupel. */
export const BUNDLED_VERSION: string = require("solc/package.json").version;

/** The first solc with standard JSON and the AST that we read. */
const OLDEST = "0.4.12";
const LAST_OF_SERIES = ["0.7.6", "0.6.12", "0.5.17", "0.4.26"];

export function isVersionAtLeast(version: string, first: string): boolean {
  const rank = (text: string): number =>
    text.split(".").reduce((sum, n) => sum * 1000 + Number(n), 0);
  return rank(version) >= rank(first);
}

export function allows(sources: Demand[], version: string): boolean {
  return getRanges(sources).every((range) => satisfies(version, range));
}

/** A version that every pragma allows: the bundled one, else one at hand, else the newest. */
export async function versionFor(
  sources: Demand[],
  installed: () => Promise<string[]>,
): Promise<string> {
  if (allows(sources, BUNDLED_VERSION)) return BUNDLED_VERSION;
  // A pragma may name a release that is newer than cupel.
  const named = getRanges(sources).flatMap((range) => range.match(/\d+\.\d+\.\d+/g) ?? []);
  const atHand = (await installed()).sort((a, b) => (isVersionAtLeast(a, b) ? -1 : 1));
  const newer = named.filter((version) => isVersionAtLeast(version, BUNDLED_VERSION));
  const version = [...atHand, ...releases(), ...newer].find(
    (candidate) => isVersionAtLeast(candidate, OLDEST) && allows(sources, candidate),
  );
  if (version) return version;
  const firstWith = new Map<string, string>();
  for (const { name, text } of sources) {
    for (const pragma of text.pragmas) firstWith.set(pragma, firstWith.get(pragma) ?? name);
  }
  const demands = [...firstWith].map(([pragma, name]) => `${name} wants ${toRange(pragma)}`);
  throw new CupelError(
    "COMPILE_ERROR",
    `No solc from ${OLDEST} on fits every pragma: ${sanitize(demands.join("; "), 1000)}. Change a pragma, or do not import these files together.`,
  );
}

/** Newest first. */
function releases(): string[] {
  return [BUNDLED_VERSION, ...LAST_OF_SERIES].flatMap((last) => {
    const [major, minor, patch] = last.split(".").map(Number) as [number, number, number];
    return Array.from({ length: patch + 1 }, (_, back) => `${major}.${minor}.${patch - back}`);
  });
}

/** A pragma that is not a range is left for solc to explain. */
function getRanges(sources: Demand[]): string[] {
  const pragmas = new Set(sources.flatMap((source) => source.text.pragmas));
  return [...pragmas].map(toRange).filter((range) => validRange(range) !== null);
}

function toRange(pragma: string): string {
  return pragma.slice(0, 200).replace(/([\^~<>=.]) /g, "$1");
}
