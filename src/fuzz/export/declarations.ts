import { tokens } from "../../project/sources/scan.js";
import type { Build } from "../../project/types.js";

/** A contract or a type. The name of one inside a contract is `Contract.Type`. */
export type Declared = { name: string; path: string; members: string[] };

const KEYWORDS = new Set(["contract", "interface", "library", "struct", "enum", "type"]);

function declaredIn(path: string, content: string): Declared[] {
  const declared: Declared[] = [];
  let [previous, owner, depth] = ["", "", 0];
  let members: string[] | undefined;
  for (const { text } of tokens(content)) {
    const isName = /^[A-Za-z_$][\w$]*$/.test(text);
    if (text === "{") depth++;
    else if (text === "}") [depth, members] = [depth - 1, undefined];
    else if (isName && members) members.push(text);
    else if (isName && KEYWORDS.has(previous) && depth <= 1) {
      if (depth === 0) owner = text;
      declared.push({ name: depth === 0 ? text : `${owner}.${text}`, path, members: [] });
      if (previous === "enum") members = declared.at(-1)?.members;
    }
    previous = text;
  }
  return declared;
}

/** By name, what the sources of some builds declare. `members` are an enum's. */
export function indexDeclarations(builds: Build[]): Map<string, Declared[]> {
  const sources = builds.flatMap((build) => Object.values(build.sources ?? {}));
  const byName = new Map<string, Declared[]>();
  for (const [path, content] of new Map(sources.map(({ path, content }) => [path, content]))) {
    for (const declared of declaredIn(path, content))
      byName.set(declared.name, [...(byName.get(declared.name) ?? []), declared]);
  }
  return byName;
}
