import { library } from "../../primitives/libraries.js";

export type JsonPath = readonly (string | number)[];
export type JsonPosition = { line: number; column: number };
export type JsonFault = { offset: number; cause: string };

/** By the parser's name for an error. */
const CAUSES: Record<string, string> = {
  InvalidSymbol: "a name or a string must be in double quotes",
  InvalidCommentToken: "JSON has no comments",
  PropertyNameExpected: "a name in double quotes belongs here",
  ValueExpected: "a value belongs here",
  ColonExpected: "a colon belongs here",
  CommaExpected: "a comma belongs here",
  EndOfFileExpected: "the text goes on after its value",
  UnexpectedEndOfString: "this string is cut short",
  CloseBraceExpected: "the text is cut short where } belongs",
  CloseBracketExpected: "the text is cut short where ] belongs",
};

/** Where a text stops being JSON, and why. `JSON.parse` says so only for some faults. */
export function findFault(text: string): JsonFault | undefined {
  const { printParseErrorCode, visit } = library("jsonc-parser");
  const onError = (code: number, offset: number): never => {
    throw { offset, cause: CAUSES[printParseErrorCode(code)] ?? "this value is malformed" };
  };
  try {
    visit(text, { onError }, { disallowComments: true });
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return { offset: 0, cause: "it nests too deeply" };
    return error as JsonFault;
  }
}

/** Where each path's value starts in valid JSON; for a missing one, its nearest ancestor's. */
export function findOffsets(text: string, paths: JsonPath[]): number[] {
  const getKeys = (path: JsonPath): string[] => path.map((_, i) => path.slice(0, i + 1).join("\0"));
  const wanted = new Set(paths.flatMap(getKeys));
  const found = new Map<string, number>();
  /** Tells whether to look inside the value. */
  const note = (offset: number, path: JsonPath): boolean => {
    const key = path.join("\0");
    if (wanted.has(key)) found.set(key, offset);
    return path.length === 0 || wanted.has(key);
  };
  try {
    library("jsonc-parser").visit(text, {
      onObjectBegin: (offset, _length, _line, _column, getPath) => note(offset, getPath()),
      onArrayBegin: (offset, _length, _line, _column, getPath) => note(offset, getPath()),
      onLiteralValue: (_value, offset, _length, _line, _column, getPath) => note(offset, getPath()),
    });
  } catch {
    // Too deep to parse: what was found so far stands.
  }
  return paths.map((path) => found.get(getKeys(path).findLast((key) => found.has(key)) ?? "") ?? 0);
}

export function toJsonPosition(text: string, offset: number): JsonPosition {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
