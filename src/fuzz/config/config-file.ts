import { parseDocument, visit } from "yaml";
import { CupelError, messageOf } from "../../errors.js";
import { readText } from "../../store/text-file.js";
import { inert } from "../../untrusted.js";
import type { Settings } from "./settings.js";

const MOST_BYTES = 4 * 1024 * 1024;

/** What pasting leaves in a file, and the parser's own words do not name. */
const DEBRIS: [RegExp, string][] = [
  [/^```/m, "Remove the lines of backticks."],
  [/\u00a0/, "It holds a no-break space: type a plain one."],
  [/^[ \t]*\/[/*]/m, "Remove the comment that starts with a slash."],
];

function hintFor(text: string): string {
  const hint = DEBRIS.find(([pattern]) => pattern.test(text))?.[1];
  return hint ? ` ${hint}` : "";
}

/** Reads Echidna's YAML or Medusa's JSON. Numbers stay as they were written, so that none passes through a float. */
export async function readConfigFile(path: string): Promise<Settings> {
  const invalid = (cause: string): CupelError =>
    new CupelError("INVALID_CONFIG", `${inert(path)} cannot be read: ${inert(cause)}`);
  const text = (await readText(path, MOST_BYTES)).replace(/\r\n?/g, "\n");
  const document = parseDocument(text, {
    intAsBigInt: true,
    logLevel: "silent",
  });
  const [error] = document.errors;
  if (error) throw invalid(`${error.message.split("\n")[0]?.replace(/:$/, "")}.${hintFor(text)}`);
  visit(document, {
    Scalar(_, scalar) {
      const isNumber = typeof scalar.value === "number" || typeof scalar.value === "bigint";
      if (isNumber) scalar.value = scalar.source;
      // Echidna's YAML reader also takes these for booleans.
      if (scalar.type === "PLAIN" && /^(yes|on|no|off)$/i.test(`${scalar.value}`)) {
        scalar.value = /^(yes|on)$/i.test(`${scalar.value}`);
      }
    },
  });

  let settings: unknown;
  try {
    settings = document.toJS() ?? {};
  } catch (cause) {
    throw invalid(messageOf(cause));
  }
  if (typeof settings === "object" && !Array.isArray(settings)) return settings as Settings;
  throw invalid('it is not a list of settings. Write one on each line, like "testLimit: 50000".');
}
