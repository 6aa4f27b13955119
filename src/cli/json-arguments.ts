import { CupelError, messageOf } from "../primitives/errors.js";
import { inert } from "../primitives/sanitize.js";

/** A list or a tuple is JSON. Its integers are quoted first, so that none passes through a float. */
export function argumentOf(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return text;
  const quote = (token: string): string => (token.startsWith('"') ? token : `"${token}"`);
  return jsonOf("An argument", text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\w.]*/g, quote));
}

export function jsonOf(flag: string, text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    const message = `${flag} is not valid JSON: ${inert(messageOf(error), 150)}. Quote it for your shell.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
}
