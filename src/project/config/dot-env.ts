// The variables that forge would see: the process's own, over those of the project's `.env`.
import { statSync } from "node:fs";
import { join } from "node:path";
import { environment } from "../../primitives/environment.js";
import { getErrorMessage } from "../../primitives/errors.js";
import { lineAt } from "../sources/scan.js";
import { readProjectConfigFile } from "./config-file.js";

/**
 * Unless `isLiteral`, forge would compute the value from `text`. That is not done here, since a
 * hostile file could make any variable stand for a key. forge stops reading at a line that it cannot
 * parse: `brokenLine` is the first of those, if it comes before the variable's own or is that.
 */
export type AmbientValue = { text: string; isLiteral: boolean; brokenLine?: number | undefined };

/** `problem` is why `.env` cannot be read. */
export type AmbientVariables = { variables: Map<string, AmbientValue>; problem?: string };

// Node's own parser loses the name after a line of spaces, and lets a repeated name's last value win.
const NAME = /(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*/y;
/** A value is a row of these. One in quotes may span lines. */
const PIECE = /'([^']*)'|"((?:[^"\\]|\\[\\'"$ n])*)"|([^\s'"\\]+|\\[\\'"$ n])/y;
const LINE_END = /[ \t]*(?:#.*)?(?:\n|$)/y;

function parseDotEnv(text: string): Map<string, AmbientValue> {
  const variables = new Map<string, AmbientValue>();
  let at = 0;
  let brokenLine: number | undefined;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    at += match?.[0].length ?? 0;
    return match;
  };
  const takeValue = (): AmbientValue => {
    const value = { text: "", isLiteral: true };
    for (let piece = text[at] === "#" ? null : take(PIECE); piece; piece = take(PIECE)) {
      const [, verbatim = "", quoted = "", bare = ""] = piece;
      const escaped = quoted + bare;
      if (escaped.replace(/\\./g, "").includes("$")) value.isLiteral = false;
      value.text += verbatim + escaped.replace(/\\(.)/g, (_, one) => (one === "n" ? "\n" : one));
    }
    return value;
  };
  while (at < text.length) {
    take(/\s*/y);
    const start = at;
    const name = take(NAME)?.[1];
    const value = name === undefined ? undefined : takeValue();
    const isWhole = take(LINE_END) !== null;
    if (!isWhole) {
      brokenLine ??= lineAt(text, start);
      take(/[^\n]*/y);
    }
    if (name !== undefined && value && !variables.has(name))
      variables.set(name, { text: value.text, isLiteral: value.isLiteral && isWhole, brokenLine });
  }
  return variables;
}

export async function readAmbientVariables(root: string, reach: string): Promise<AmbientVariables> {
  const own = Object.entries(environment.inherited()).map(
    ([name, text = ""]): [string, AmbientValue] => [name, { text, isLiteral: true }],
  );
  // A folder of that name is Python's.
  const isFolder = statSync(join(root, ".env"), { throwIfNoEntry: false })?.isDirectory();
  try {
    const text = isFolder ? "" : await readProjectConfigFile(root, ".env", reach);
    return { variables: new Map([...parseDotEnv(text ?? ""), ...own]) };
  } catch (error) {
    return { variables: new Map(own), problem: getErrorMessage(error) };
  }
}
