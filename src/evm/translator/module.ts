// Wraps one function, from a frame's address to a `Flow`, in a WebAssembly module.
import { PAGES } from "../core.js";
import { type Bytes, unsigned } from "./expression.js";

export const I32 = 0x7f;
export const I64 = 0x7e;

/** A function of the core. It gives an i32 or nothing. */
export type Routine = { name: string; parameters: readonly number[]; answers: boolean };

const FUNCTION_TYPE = 0x60;

export function flatten(bytes: Bytes, into: number[] = []): number[] {
  for (const item of bytes) {
    if (typeof item === "number") into.push(item);
    else flatten(item, into);
  }
  return into;
}

function list(items: Bytes): Bytes {
  return [unsigned(items.length), items];
}

function sized(content: Bytes): Bytes {
  return list(flatten(content));
}

function text(name: string): Bytes {
  return list([...Buffer.from(name)]);
}

export function encodeModule(
  routines: readonly Routine[],
  locals: readonly number[],
  body: Bytes,
): Uint8Array {
  const types = routines.map(({ parameters, answers }) => [
    FUNCTION_TYPE,
    list(parameters),
    list(answers ? [I32] : []),
  ]);
  const imports = routines.map(({ name }, index) => [text("core"), text(name), 0, unsigned(index)]);
  const memory = [text("env"), text("memory"), 2, 1, unsigned(PAGES), unsigned(PAGES)];
  const own = unsigned(routines.length);
  const code = sized([list(locals.map((type) => [1, type])), body]);
  return Uint8Array.from(
    flatten([
      [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
      [1, sized(list([...types, [FUNCTION_TYPE, list([I32]), list([I32])]]))],
      [2, sized(list([...imports, memory]))],
      [3, sized(list([own]))],
      [7, sized(list([[text("run"), 0, own]]))],
      [10, sized(list([code]))],
    ]),
  );
}
