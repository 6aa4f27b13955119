import { CallOutcome, Op } from "../../evm/enums.js";
import type { CodeCoverage } from "../../evm/fuzz-loop/coverage.js";
import { nextPc } from "../../evm/opcodes.js";
import type { Status, Tracer } from "../../evm/types.js";
import { bytesToHex, type Hex } from "../../primitives/bytes.js";

type Blocks = Map<number, CodeCoverage["blocks"][number]>;
/** How often each instruction of some init code ran. */
type Run = { code: Hex; hits: Uint32Array };

/** Init code holds its arguments, so a factory can make any number of them. */
const MAX_CODES = 512;

const OUTCOMES: Partial<Record<Status, CallOutcome>> = {
  success: CallOutcome.Success,
  revert: CallOutcome.Revert,
  "out of gas": CallOutcome.OutOfGas,
};

export function createsContracts(code: Uint8Array): boolean {
  for (let pc = 0; pc < code.length; pc = nextPc(code, pc)) {
    if (code[pc] === Op.CREATE || code[pc] === Op.CREATE2) return true;
  }
  return false;
}

/** Records what constructors run. The engine keeps feedback of runtime code only. */
export class Constructors {
  readonly #codes = new Map<Hex, Blocks>();

  tracer(): Tracer {
    const frames: (Uint32Array | undefined)[] = [];
    const runs: Run[] = [];
    let running: Uint32Array | undefined;
    return {
      enter: ({ kind, input }) => {
        const creates = kind === "create" || kind === "create2";
        running = creates ? new Uint32Array(input.length) : undefined;
        frames.push(running);
        if (running) runs.push({ code: bytesToHex(input), hits: running });
      },
      step: (pc) => {
        if (running) running[pc] = (running[pc] ?? 0) + 1;
      },
      exit: ({ status }) => {
        frames.pop();
        running = frames.at(-1);
        if (frames.length > 0) return;
        for (const run of runs.splice(0)) this.#keep(run, OUTCOMES[status] ?? CallOutcome.Error);
      },
    };
  }

  /** What has been recorded since the last time. Each instruction is a block of its own. */
  take(): CodeCoverage[] {
    const taken = [...this.#codes].map(([code, blocks]) => ({
      code,
      blocks: [...blocks.values()],
      branches: [],
    }));
    this.#codes.clear();
    return taken;
  }

  #keep({ code, hits }: Run, outcome: CallOutcome): void {
    if (!this.#codes.has(code) && this.#codes.size >= MAX_CODES) return;
    const blocks: Blocks = this.#codes.get(code) ?? new Map();
    this.#codes.set(code, blocks);
    for (const [pc, times] of hits.entries()) {
      if (times === 0) continue;
      const { hits: before = 0, outcomes = 0 } = blocks.get(pc) ?? {};
      blocks.set(pc, { start: pc, end: pc, hits: before + times, outcomes: outcomes | outcome });
    }
  }
}
