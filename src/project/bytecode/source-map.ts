import { hexToBuffer } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { sanitizeLines } from "../../primitives/sanitize.js";
import { findLastFrom } from "../syntax/source-index.js";
import type { Bytecode } from "../types.js";

/** The bytes of source that one instruction came from. `file` is -1 for generated code. */
export type SourceRange = {
  start: number;
  length: number;
  file: number;
  /** Whether the instruction jumps into a function, out of one, or neither. */
  jump: "i" | "o" | "-";
};

export type SourceLocation = { path: string; line: number; text: string };

type SourceFile = { path: string; content: string };
type Line = { start: number; number: number; text: string };

const PUSH1 = 0x60;
const PUSH32 = 0x7f;

const rangesByCode = new WeakMap<Bytecode, Map<number, SourceRange>>();
const linesByFile = new WeakMap<SourceFile, Line[]>();

/** The line that holds a byte of a source, with its text. */
export function locationAt(source: SourceFile, offset: number): SourceLocation {
  const { number: line = 0, text = "" } = findLine(source, offset) ?? {};
  return { path: source.path, line, text: sanitizeLines(text.trim()) };
}

/** The number of the line that holds a byte of a source. */
export function getLineNumber(source: SourceFile, offset: number): number {
  return findLine(source, offset)?.number ?? 0;
}

/** The source range of each instruction, by its offset in the code. */
export function decodeSourceMap(code: Bytecode): Map<number, SourceRange> {
  return getOrInsert(rangesByCode, code, () => decode(code));
}

function decode({ object, sourceMap }: Bytecode): Map<number, SourceRange> {
  const bytes = hexToBuffer(object);
  const ranges = new Map<number, SourceRange>();
  let range: SourceRange = { start: -1, length: 0, file: -1, jump: "-" };
  let pc = 0;
  for (const entry of sourceMap ? sourceMap.split(";") : []) {
    const opcode = bytes[pc];
    if (opcode === undefined) break;
    const [start, length, file, jump] = entry.split(":");
    range = {
      start: getField(start, range.start),
      length: getField(length, range.length),
      file: getField(file, range.file),
      jump: jump === "i" || jump === "o" || jump === "-" ? jump : range.jump,
    };
    ranges.set(pc, range);
    pc += opcode >= PUSH1 && opcode <= PUSH32 ? opcode - PUSH1 + 2 : 1;
  }
  return ranges;
}

/** An empty field repeats the one before. An artifact's may be anything, and then points nowhere. */
function getField(text: string | undefined, before: number): number {
  if (!text) return before;
  return /^\d{1,9}$/.test(text) ? Number(text) : -1;
}

function findLine(source: SourceFile, offset: number): Line | undefined {
  const lines = getOrInsert(linesByFile, source, () => listLines(source));
  return findLastFrom(lines, offset);
}

/** solc counts bytes of UTF-8, not characters. */
function listLines({ content }: SourceFile): Line[] {
  let start = 0;
  return content.split("\n").map((text, i) => {
    const line = { start, number: i + 1, text };
    start += Buffer.byteLength(text) + 1;
    return line;
  });
}

/** File indices differ from one compile to the next. This makes them places in `order`. */
export function renumberSources(
  code: Bytecode,
  names: Map<number, string>,
  order: string[],
): Bytecode {
  const places = new Map(order.map((name, place) => [name, place]));
  const sourceMap = code.sourceMap?.replace(
    /((?:^|;)[^:;]*:[^:;]*:)(\d+)/g,
    (_, before: string, file: string) => before + (places.get(names.get(Number(file)) ?? "") ?? -1),
  );
  return { ...code, sourceMap };
}
