// Results go to stdout, and all else to stderr.
import { type Failure, integersAsText, toFailure } from "../primitives/errors.js";
import { sanitizeLines } from "../primitives/sanitize.js";

export type JsonFlag = { json?: boolean | undefined };

let hasPrinted = false;

export function log(message: string): void {
  process.stderr.write(`cupel: ${sanitizeLines(message)}\n`);
}

export function logFailure(error: unknown): void {
  log(toFailure(error).message);
}

export function print(text: string): void {
  hasPrinted = true;
  process.stdout.write(`${text}\n`);
}

export function printResult({ json }: JsonFlag, result: object, text: string): void {
  print(json ? JSON.stringify(result, undefined, 2) : text.trimEnd());
}

/** The one document of a command that could not do its job, unless it has printed one. */
export function printFailure(command: string, failure: Failure): void {
  const asEchidna = { success: false, error: failure.message, seed: 0, coverage: {}, tests: [] };
  const document = command === "fuzz" ? asEchidna : { error: failure };
  if (!hasPrinted) print(JSON.stringify(document, integersAsText));
}
