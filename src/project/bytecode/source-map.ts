import { hexToBuffer } from "../../primitives/bytes.js";
import { sanitizeLines } from "../../primitives/sanitize.js";
import type { Build, Bytecode, Contract } from "../types.js";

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
type Lines = { starts: number[]; texts: string[] };

const PUSH1 = 0x60;
const PUSH32 = 0x7f;

const rangesByCode = new WeakMap<Bytecode, Map<number, SourceRange>>();
const linesByFile = new WeakMap<SourceFile, Lines>();

/** The line that an instruction came from, with the line's text. */
export function locate(
  build: Build,
  contract: Contract,
  pc: number,
  part: "runtime" | "creation",
): SourceLocation | undefined {
  const range = decodeSourceMap(contract[part]).get(pc);
  const source = range && build.sources?.[range.file];
  if (!range || !source || range.start < 0) return undefined;
  return locationAt(source, range.start);
}

/** The line that holds a byte of a source, with its text. */
export function locationAt(source: SourceFile, offset: number): SourceLocation {
  const line = getLineNumber(source, offset);
  return {
    path: source.path,
    line,
    text: sanitizeLines(listLines(source).texts[line - 1]?.trim() ?? ""),
  };
}

/** The number of the line that holds a byte of a source. */
export function getLineNumber(source: SourceFile, offset: number): number {
  const { starts } = listLines(source);
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((starts[middle] as number) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The source range of each instruction, by its offset in the code. */
export function decodeSourceMap(code: Bytecode): Map<number, SourceRange> {
  let ranges = rangesByCode.get(code);
  if (!ranges) {
    ranges = decode(code);
    rangesByCode.set(code, ranges);
  }
  return ranges;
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

/** solc counts bytes of UTF-8, not characters. */
function listLines(source: SourceFile): Lines {
  let lines = linesByFile.get(source);
  if (!lines) {
    lines = { starts: [], texts: source.content.split("\n") };
    let offset = 0;
    for (const text of lines.texts) {
      lines.starts.push(offset);
      offset += Buffer.byteLength(text) + 1;
    }
    linesByFile.set(source, lines);
  }
  return lines;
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
