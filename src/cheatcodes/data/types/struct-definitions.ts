// forge orders the values of a JSON object as a struct of the project orders its fields.

import { getOrInsert } from "../../../primitives/get-or-insert.js";
import type { Project } from "../../../project/project.js";
import { tokens } from "../../../project/sources/scan.js";
import type { SourceText } from "../../../project/sources/source.js";

/** The names of each struct's fields, by `Contract.Struct` or `Struct`, sorted by that name. */
export type StructDefinitions = ReadonlyMap<string, string[]>;

type Struct = [name: string, fields: string[]];

/** The start of a comment or a string, which may hold anything, and what gives a struct its place. */
const TOKEN = /\/\/[^\r\n]*|\/\*|["'{}]|(?<![\w$.])(?:struct|contract|library|interface)(?![\w$])/g;

const scanned = new WeakMap<SourceText, Struct[]>();

/** `body` starts at the struct's name. As in forge, mappings and functions do not count. */
function readFields(body: string): string[] {
  const fields: string[] = [];
  let field: string[] = [];
  for (const { text } of tokens(body)) {
    if (text === "}") break;
    if (text === ";" && !/^(mapping|function)$/.test(field[0] ?? ""))
      fields.push(field.at(-1) ?? "");
    if (text === ";" || text === "{") field = [];
    else field.push(text);
  }
  return fields;
}

export function scanStructs(source: string): Struct[] {
  const structs: Struct[] = [];
  let owner = "";
  let depth = 0;
  let start: number | undefined;
  const nameAt = (offset: number): string => tokens(source.slice(offset)).next().value?.text ?? "";
  for (const { text, offset } of tokens(source, TOKEN)) {
    if (text === "{") depth++;
    else if (text === "struct") start = offset + text.length;
    else if (depth === 0 && /^[a-z]/.test(text)) owner = `${nameAt(offset + text.length)}.`;
    if (text !== "}") continue;
    const fields = start === undefined ? [] : readFields(source.slice(start, offset));
    if (start !== undefined && fields.length > 0) structs.push([owner + nameAt(start), fields]);
    start = undefined;
    if (--depth === 0) owner = "";
  }
  return structs;
}

/** Those of the project's own sources, and of all that they import. */
export async function listStructs(project: Project): Promise<StructDefinitions> {
  const tree = await project.sources();
  const { sources } = await tree.closure(await tree.own(project.root), { lenient: true });
  const structs = sources.flatMap(({ text }) =>
    getOrInsert(scanned, text, () =>
      /\bstruct\b/.test(text.content) ? scanStructs(text.content) : [],
    ),
  );
  return new Map([...new Map(structs.reverse())].sort(([a], [b]) => (a < b ? -1 : 1)));
}
