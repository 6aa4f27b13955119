import type { Address, Hex } from "../primitives/bytes.js";
import { someOf } from "../primitives/wording.js";
import type { Build } from "../project/types.js";
import { valuesAt } from "../verify/code/compare-bytes.js";
import { type Hole, holesOf, showHole } from "../verify/code/placeholders.js";
import type { Assessment } from "./hazard.js";

type Version = { build?: Build; deployed?: { address: Address; code: Hex } };

const MAX_NAMED = 10;

/** An immutable is part of the code, so an upgrade replaces its value, such as a token's decimals. */
export function checkImmutables(
  before: Version,
  after: Version,
  { notes, unchecked }: Assessment,
): void {
  const unknown: string[] = [];
  const news = immutablesOf(after);
  for (const old of immutablesOf(before)) {
    const next = news.find(({ name }) => name === old.name);
    if (!next) continue;
    const [was, is] = [valueIn(before, old), valueIn(after, next)];
    if (was === undefined || is === undefined) unknown.push(old.name);
    else if (was !== is) notes.push(`The immutable ${old.name} changes from ${was} to ${is}.`);
  }
  if (unknown.length > 0) {
    const names = someOf(unknown, MAX_NAMED, (name) => name);
    unchecked.push(`Whether these immutables keep their values: ${names}. Give both by address.`);
  }
}

function immutablesOf({ build }: Version): Hole[] {
  return build ? holesOf(build.contract.runtime).filter(({ kind }) => kind === "immutable") : [];
}

function valueIn({ deployed }: Version, hole: Hole): string | undefined {
  const [word] = deployed ? valuesAt(deployed.code, hole.ranges) : [];
  if (!deployed || !word) return undefined;
  return BigInt(word) === BigInt(deployed.address) ? "its own address" : showHole(hole, word);
}
