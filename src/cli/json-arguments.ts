import { CupelError, getErrorMessage } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";

/** A list or a tuple is JSON. Its integers are quoted first, so that none passes through a float. */
export function parseCliArgument(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return text;
  const quote = (token: string): string => (token.startsWith('"') ? token : `"${token}"`);
  return parseJsonFlag("An argument", text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\w.]*/g, quote));
}

export function parseJsonFlag(flag: string, text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    const message = `${flag} is not valid JSON: ${sanitize(getErrorMessage(error), 150)}. Quote it for your shell.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
}
