// Wraps one function, from a frame's address to a `Flow`, in a WebAssembly module.
import { PAGES } from "../core.js";
import { unsigned, type WasmBytes } from "./expression.js";

export const I32 = 0x7f;
export const I64 = 0x7e;

/** A function of the core. It gives an i32 or nothing. */
export type Routine = { name: string; parameters: readonly number[]; answers: boolean };

const FUNCTION_TYPE = 0x60;

/** A buffer that grows. Compiling is mostly appending to one, hence the plain loops. */
export class ByteWriter {
  length = 0;
  #bytes = new Uint8Array(1024);

  append(bytes: WasmBytes): this {
    for (let index = 0; index < bytes.length; index++) {
      const item = bytes[index] as number | WasmBytes;
      if (typeof item !== "number") {
        this.append(item);
        continue;
      }
      if (this.length === this.#bytes.length) this.#grow();
      this.#bytes[this.length++] = item;
    }
    return this;
  }

  get bytes(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  #grow(): void {
    const larger = new Uint8Array(2 * this.length);
    larger.set(this.#bytes);
    this.#bytes = larger;
  }
}

function list(items: WasmBytes): WasmBytes {
  return [unsigned(items.length), items];
}

function sized(content: WasmBytes): WasmBytes {
  return [unsigned(new ByteWriter().append(content).length), content];
}

function text(name: string): WasmBytes {
  return list([...Buffer.from(name)]);
}

export function encodeModule(
  routines: readonly Routine[],
  locals: readonly number[],
  body: Uint8Array,
): Uint8Array {
  const types = routines.map(({ parameters, answers }) => [
    FUNCTION_TYPE,
    list(parameters),
    list(answers ? [I32] : []),
  ]);
  const imports = routines.map(({ name }, index) => [text("core"), text(name), 0, unsigned(index)]);
  const memory = [text("env"), text("memory"), 2, 1, unsigned(PAGES), unsigned(PAGES)];
  const own = unsigned(routines.length);
  const declarations = list(locals.map((type) => [1, type]));
  const size = new ByteWriter().append(declarations).length + body.length;
  const codeHead = [1, unsigned(size)];
  const head = new ByteWriter().append([
    [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    [1, sized(list([...types, [FUNCTION_TYPE, list([I32]), list([I32])]]))],
    [2, sized(list([...imports, memory]))],
    [3, sized(list([own]))],
    [7, sized(list([[text("run"), 0, own]]))],
    [10, unsigned(new ByteWriter().append(codeHead).length + size), codeHead, declarations],
  ]);
  return Buffer.concat([head.bytes, body]);
}
