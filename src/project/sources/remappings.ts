import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

/** solc's `context:prefix=target`. An empty context matches every importer. */
export type Remapping = { context: string; prefix: string; target: string };

/** `where` names the file, and the line if there is one, for the error. */
export function parseRemapping(text: string, where: string): Remapping {
  const parts = /^(?:([^:=]*):)?([^=]+)=(.*)$/.exec(text.trim().replaceAll("\\", "/"));
  const [, context = "", prefix = "", target = ""] = parts ?? [];
  if (!prefix.trim()) {
    throw new CupelError(
      "INVALID_CONFIG",
      `${sanitize(where)} is not a remapping. Write prefix=target or context:prefix=target.`,
    );
  }
  return { context: context.trim(), prefix: prefix.trim(), target: target.trim() };
}

export function formatRemapping({ context, prefix, target }: Remapping): string {
  // Without the leading colon, a colon in the prefix would end a context.
  return `${context || prefix.includes(":") ? `${context}:` : ""}${prefix}=${target}`;
}

/** As solc chooses: the longest context, then the longest prefix, then the last listed. */
export function remap(remappings: Remapping[], importer: string, name: string): string {
  let best: Remapping | undefined;
  for (const candidate of remappings) {
    if (!importer.startsWith(candidate.context) || !name.startsWith(candidate.prefix)) continue;
    const byContext = candidate.context.length - (best?.context.length ?? 0);
    const byPrefix = candidate.prefix.length - (best?.prefix.length ?? 0);
    if ((byContext || byPrefix) >= 0) best = candidate;
  }
  return best ? best.target + name.slice(best.prefix.length) : name;
}

export function isRelativeImport(path: string): boolean {
  return /^\.\.?(\/|$)/.test(path);
}

/** The name that solc gives an import before it is remapped. */
export function importedName(importer: string, path: string): string {
  if (!isRelativeImport(path)) return path;
  let name = withoutLastSegment(importer);
  for (const segment of path.split("/")) {
    if (segment === "..") name = withoutLastSegment(name);
    else if (segment && segment !== ".") name += name ? `/${segment}` : segment;
  }
  return name;
}

function withoutLastSegment(name: string): string {
  const segments = name.split("/").slice(0, -1);
  while (segments.at(-1) === "") segments.pop();
  return segments.join("/");
}
