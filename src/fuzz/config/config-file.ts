import { isScalar, parseDocument, visit } from "yaml";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import { lineAt } from "../../project/sources/scan.js";
import { readText } from "../../store/text-file.js";
import type { FuzzSettings } from "./settings.js";

/** The parser may take a kilobyte for each byte, and has no limit on nesting. */
const MAX_BYTES = 128 * 1024;

/** Reads Echidna's YAML or Medusa's JSON. Numbers stay as they were written, so that none passes through a float. */
export async function readFuzzConfigFile(path: string): Promise<FuzzSettings> {
  const invalid = (cause: string): CupelError =>
    new CupelError("INVALID_CONFIG", `${sanitize(path)} cannot be read: ${sanitize(cause)}`);
  const text = (await readText(path, MAX_BYTES)).replace(/\r\n?/g, "\n");
  const document = parseDocument(text, {
    intAsBigInt: true,
    logLevel: "silent",
    // The parser's own check compares each key with every other.
    uniqueKeys: false,
  });
  const [error] = document.errors;
  if (error) throw invalid(`${error.message.split("\n")[0]?.replace(/:$/, "")}.`);
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        const line = (): number => lineAt(text, key.range?.[0] ?? 0);
        if (seen.has(key.value)) throw invalid(`line ${line()} repeats ${key.value}. Keep one.`);
        seen.add(key.value);
      }
    },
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
    throw invalid(getErrorMessage(cause));
  }
  if (typeof settings === "object" && !Array.isArray(settings)) return settings as FuzzSettings;
  throw invalid('it is not a list of settings. Write one on each line, like "testLimit: 50000".');
}
