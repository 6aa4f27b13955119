import { CupelError } from "../../primitives/errors.js";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { lineAt, tokens } from "../sources/scan.js";
import type { Source } from "../sources/source.js";
import type { SolcMessage } from "./standard-json.js";

const MAX_ERRORS = 10;
const MAX_OPERATORS = 500;
const MAX_REPORT_LENGTH = 1500;

export type Diagnostic = { path?: string; line?: number; type: string; message: string };

/** The failure of a compile: where each error is, then solc's own report of it. */
export function compileError(
  version: string,
  errors: SolcMessage[],
  sources: Source[],
): CupelError {
  const shown = errors.slice(0, MAX_ERRORS);
  const diagnostics = shown.map((error) => diagnose(error, sources));
  const [first] = diagnostics;
  const place = first?.path ? ` ${first.path}:${first.line}` : " the sources";
  const reports = shown.map((error) => {
    const report = sanitizeLines(
      error.formattedMessage ?? `${error.type}: ${error.message}`,
    ).trimEnd();
    if (report.length <= MAX_REPORT_LENGTH) return report;
    return `${report.slice(0, MAX_REPORT_LENGTH)}… (cut at ${MAX_REPORT_LENGTH} characters)`;
  });
  if (errors.length > shown.length)
    reports.push(`… and ${count(errors.length - shown.length, "more error")}.`);
  const stray = errors[0] && strayCharacter(errors[0], sources);
  if (stray) reports.push(stray);
  const message = `solc ${version} could not compile${place}.\n${reports.join("\n\n")}`;
  const where = first?.path ? { path: first.path, line: first.line } : {};
  return new CupelError("COMPILE_ERROR", message, { ...where, errors: diagnostics });
}

/** solc calls it ILLEGAL, and shows what may look like a plain space or quote. */
function strayCharacter({ message, sourceLocation }: SolcMessage, sources: Source[]): string {
  const source = sources.find(({ name }) => name === sourceLocation?.file);
  if (!source || !sourceLocation || !/illegal|invalid token/i.test(message)) return "";
  const { start } = sourceLocation;
  const point = Buffer.from(source.text.content)
    .toString("utf8", start, start + 4)
    .codePointAt(0);
  if (point === undefined || point < 0x80) return "";
  const name = `U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
  return `The character there is ${name}, which is not ASCII: pasted text can bring such spaces and quotes. Type it again.`;
}

/** solc takes minutes over the AST of a few thousand chained operators, and sets no limit itself. */
export function refuseLongChains({ name, text: { content } }: Source): void {
  let operators = 0;
  for (const { text, offset } of tokens(content)) {
    if (/^[;,{}]$/.test(text)) operators = 0;
    else if (/^[-+*/%&|^]+$/.test(text)) operators++;
    if (operators <= MAX_OPERATORS) continue;
    const [path, line] = [sanitize(name), lineAt(content, offset)];
    const message = `${path}:${line} has an expression of more than ${MAX_OPERATORS} operators, which is the limit. Split it.`;
    const errors: Diagnostic[] = [{ path, line, type: "LimitError", message }];
    throw new CupelError("LIMIT_EXCEEDED", message, { path, line, errors });
  }
}

export function toDiagnostics(error: unknown): Diagnostic[] {
  return (error instanceof CupelError && (error.context?.errors as Diagnostic[])) || [];
}

function diagnose({ type, message, sourceLocation }: SolcMessage, sources: Source[]): Diagnostic {
  const words = { type: sanitize(type), message: sanitize(message, 1000) };
  const source = sources.find(({ name }) => name === sourceLocation?.file);
  if (!source || !sourceLocation) return words;
  const line = lineAt(Buffer.from(source.text.content), sourceLocation.start);
  return { path: sanitize(source.name), line, ...words };
}
