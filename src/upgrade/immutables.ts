import { formatSome } from "../primitives/wording.js";
import { valuesAt } from "../verify/code/compare-bytes.js";
import {
  formatPlaceholder,
  listPlaceholders,
  type Placeholder,
} from "../verify/code/placeholders.js";
import type { Assessment } from "./hazard.js";
import type { Version } from "./versions.js";

const MAX_NAMED = 10;

/** An immutable is part of the code, so an upgrade replaces its value, such as a token's decimals. */
export function checkImmutables(
  before: Version,
  after: Version,
  { notes, unchecked }: Assessment,
): void {
  const unknown: string[] = [];
  const current = getImmutables(after);
  for (const old of getImmutables(before)) {
    const next = current.find(({ name }) => name === old.name);
    if (!next) continue;
    const [was, is] = [valueIn(before, old), valueIn(after, next)];
    if (was === undefined || is === undefined) unknown.push(old.name);
    else if (was !== is) notes.push(`The immutable ${old.name} changes from ${was} to ${is}.`);
  }
  if (unknown.length > 0) {
    const names = formatSome(unknown, MAX_NAMED, (name) => name);
    unchecked.push(`Whether these immutables keep their values: ${names}. Give both by address.`);
  }
}

function getImmutables({ build }: Version): Placeholder[] {
  return build
    ? listPlaceholders(build.contract.runtime).filter(({ kind }) => kind === "immutable")
    : [];
}

function valueIn({ deployed }: Version, placeholder: Placeholder): string | undefined {
  const [word] = deployed ? valuesAt(deployed.code, placeholder.ranges) : [];
  if (!deployed || !word) return undefined;
  return BigInt(word) === BigInt(deployed.address)
    ? "its own address"
    : formatPlaceholder(placeholder, word);
}
