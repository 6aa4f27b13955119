// The variables that forge would see: the process's own, over those of the project's `.env`.
import { statSync } from "node:fs";
import { join } from "node:path";
import { environment } from "../../primitives/environment.js";
import { getErrorMessage } from "../../primitives/errors.js";
import { readProjectConfigFile } from "./config-file.js";

/**
 * Unless `isLiteral`, forge would compute the value from `text`. That is not done here, since a
 * hostile file could make any variable stand for a key.
 */
type AmbientValue = { text: string; isLiteral: boolean };

/** `problem` is why `.env` cannot be read. */
type AmbientVariables = { variables: Map<string, AmbientValue>; problem?: string };

// Node's own parser loses the name after a line of spaces, and lets a repeated name's last value win.
const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_][\w.]*)\s*=(.*)$/s;
const LITERAL = /^(?:'([^']*)'|"([^"\\$]*)"|(?!#)([^\s'"\\$]*))(?:\s+#.*)?$|^#/s;

function parseDotEnv(text: string): Map<string, AmbientValue> {
  const variables = new Map<string, AmbientValue>();
  for (const line of text.split("\n")) {
    const [, name, rest = ""] = ASSIGNMENT.exec(line.trim()) ?? [];
    if (name === undefined || variables.has(name)) continue;
    const literal = LITERAL.exec(rest.trim());
    variables.set(name, { text: literal?.slice(1).join("") ?? rest, isLiteral: literal !== null });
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
