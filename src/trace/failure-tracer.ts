import { Op } from "../evm/enums.js";
import type { Machine, Tracer } from "../evm/types.js";
import { type Address, wordToAddress } from "../primitives/bytes.js";
import { CallResult } from "./call-result.js";
import { type FailureTrail, type Frame, getLastCall } from "./trace.js";

const MAX_STEPS = 1 << 20;
/** A compiler's check for code reverts within this many instructions. */
const CHECK_STEPS = 24;

type Walk = {
  frame: number;
  pcs: number[];
  lastCallAt: number | undefined;
  result: CallResult;
  /** The latest EXTCODESIZE. Its answer is on the stack at the instruction after it. */
  probe: { address: Address; age: number; isEmpty: boolean } | undefined;
};

/**
 * Follows, instruction by instruction, the frames that a first run showed to have failed. A
 * transaction that succeeds never pays for this.
 */
export class FailureTracer implements Tracer {
  readonly #walks = new Map<number, Walk>();
  readonly #open: (Walk | undefined)[] = [];
  #current: Walk | undefined;
  #entered = 0;

  constructor(frames: Frame[]) {
    let index: number | undefined = 0;
    while (index !== undefined) {
      const frame: Frame | undefined = frames[index];
      if (!frame || frame.status === "success") break;
      const walk = { frame: index, pcs: [], lastCallAt: undefined, probe: undefined };
      this.#walks.set(index, { ...walk, result: new CallResult() });
      index = getLastCall(frame);
    }
  }

  enter(): void {
    if (this.#current) this.#current.lastCallAt = this.#current.pcs.length;
    this.#open.push(this.#current);
    this.#current = this.#walks.get(this.#entered++);
  }

  exit(): void {
    this.#current = this.#open.pop();
  }

  step(pc: number, opcode: number, machine: Machine): void {
    const walk = this.#current;
    if (!walk) return;
    if (walk.pcs.length === MAX_STEPS) {
      walk.pcs.splice(0, MAX_STEPS / 2);
      if (walk.lastCallAt) walk.lastCallAt = Math.max(0, walk.lastCallAt - MAX_STEPS / 2);
    }
    walk.pcs.push(pc);
    walk.result.step(opcode, machine);

    if (walk.probe && walk.probe.age++ === 0) walk.probe.isEmpty = machine.peek(0) === 0n;
    if (opcode === Op.EXTCODESIZE && machine.stackHeight() > 0) {
      walk.probe = { address: wordToAddress(machine.peek(0)), age: 0, isEmpty: false };
    }
  }

  trails(): FailureTrail[] {
    return [...this.#walks.values()].map(({ frame, pcs, lastCallAt, probe, result }) => ({
      frame,
      pcs: Uint32Array.from(pcs),
      lastCallAt,
      tested: result.tested,
      missingCodeAt: probe?.isEmpty && probe.age <= CHECK_STEPS ? probe.address : undefined,
    }));
  }
}
