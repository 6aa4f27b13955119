import { DEEPEST_TYPE } from "../../abi/abi-type.js";

export const STRUCT = /\bstruct\s+([\w$]+)\s*\{([^{}]*)\}/g;

/** A name where a parameter's type belongs. */
const TYPE_NAME = /([(,]\s*)([A-Za-z_$][\w$]*)/g;
/** Past this the signature's parser refuses it. */
const LONGEST = 10_000;

/** Entries by their index, with the structs that some of them declare written out as tuples. */
export function withoutStructs(entries: unknown[]): [number, unknown][] {
  const tuples = new Map<string, string>();
  const others = [...entries.entries()].filter(([, entry]) => {
    if (typeof entry !== "string") return true;
    const [match] = entry.matchAll(STRUCT);
    const [whole, name = "", body = ""] = match ?? [];
    if (whole !== entry.trim()) return true;
    const fields = body.split(";").filter((field) => field.trim() !== "");
    tuples.set(name, `(${fields.join(",")})`);
    return false;
  });
  return others.map(([i, entry]) => [i, typeof entry === "string" ? expand(entry, tuples) : entry]);
}

function expand(signature: string, tuples: Map<string, string>): string {
  let text = signature;
  let before = "";
  for (let depth = 0; depth <= DEEPEST_TYPE && text !== before && text.length <= LONGEST; depth++) {
    before = text;
    let room = LONGEST;
    text = text.replace(TYPE_NAME, (whole, lead: string, name: string) => {
      const tuple = room > 0 ? tuples.get(name) : undefined;
      room -= tuple?.length ?? 0;
      return tuple ? lead + tuple : whole;
    });
  }
  return text;
}
