import { type Int, int, type Long, long, unsigned, type WasmBytes } from "./expression.js";
import { ByteWriter, encodeModule, I32, I64, type Routine } from "./module.js";

const IF = [0x04, 0x40];
const ELSE = 0x05;
const END = 0x0b;
const UNREACHABLE = 0x00;
const RETURN = 0x0f;
const CALL = 0x10;
const LOCAL_GET = 0x20;
const LOCAL_SET = 0x21;

/** The function's parameter. */
export const FRAME: WasmBytes = [LOCAL_GET, 0];

/** The statements, locals and imports of the function that is being written. */
export class Emitter {
  #code = new ByteWriter();
  readonly #routines: Routine[] = [];
  readonly #locals: number[] = [];
  readonly #pools: Record<number, WasmBytes[]> = { [I32]: [], [I64]: [] };
  #used: Record<number, number> = { [I32]: 0, [I64]: 0 };

  get size(): number {
    return this.#code.length;
  }

  emit(...statement: WasmBytes): void {
    this.#code.append(statement);
  }

  /** A local that is free until the enclosing `when` ends. The expression reads it. */
  local(type: typeof I32 | typeof I64): WasmBytes {
    const pool = this.#pools[type] as WasmBytes[];
    const index = this.#used[type] as number;
    this.#used[type] = index + 1;
    pool[index] ??= [LOCAL_GET, unsigned(this.#locals.push(type))];
    return pool[index];
  }

  assign(local: WasmBytes, value: WasmBytes): WasmBytes {
    this.emit(value, LOCAL_SET, local[1] as WasmBytes);
    return local;
  }

  /** Evaluates now, and gives an expression that is cheap to repeat. */
  keep(value: Long): Long {
    if (typeof value === "bigint" || value[0] === LOCAL_GET) return value;
    return this.assign(this.local(I64), long(value));
  }

  keepInt(value: Int): Int {
    if (typeof value === "number" || value[0] === LOCAL_GET) return value;
    return this.assign(this.local(I32), int(value));
  }

  /** Locals that a branch takes are free again after it, so nothing may carry them out. */
  when(condition: Int, then: () => void, otherwise?: () => void): void {
    const branch = (write: (() => void) | undefined): void => {
      const used = { ...this.#used };
      write?.();
      this.#used = used;
    };
    if (typeof condition === "number") {
      branch(condition ? then : otherwise);
      return;
    }
    this.emit(condition, IF);
    branch(then);
    if (otherwise) this.emit(ELSE);
    branch(otherwise);
    this.emit(END);
  }

  return(flow: Int): void {
    this.emit(int(flow), RETURN);
  }

  /** A call of a core routine that takes i32s. */
  call(name: string, answers: boolean, ...args: Int[]): WasmBytes {
    const parameters = args.map(() => I32);
    return this.invoke({ name, parameters, answers }, args.map(int));
  }

  invoke(routine: Routine, args: WasmBytes): WasmBytes {
    let index = this.#routines.findIndex(({ name }) => name === routine.name);
    if (index < 0) index = this.#routines.push(routine) - 1;
    return [args, CALL, unsigned(index)];
  }

  /** The module. `prologue` is written last, when all is known, and runs first. */
  finish(prologue: () => void): Uint8Array {
    const body = this.#code.append([UNREACHABLE, END]);
    this.#code = new ByteWriter();
    prologue();
    return encodeModule(
      this.#routines,
      this.#locals,
      Buffer.concat([this.#code.bytes, body.bytes]),
    );
  }
}
