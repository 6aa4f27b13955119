// What lies on one side of a branch, found by following the code without running it.
import { Op } from "../../evm/enums.js";
import { immediateAt, nextPc, OPCODES } from "../../evm/opcodes.js";
import type { Machine } from "../../evm/types.js";
import type { MappedCode } from "./mapped-code.js";

/** A stack of which only small constants are known, top last. That is enough to follow returns. */
export type StackSnapshot = number[];

/** Where a way through the code stands. */
export type CodePath = { pc: number; stack: StackSnapshot };

const UNKNOWN = -1;

/** By the offset of each JUMPI that has run: how often it fell through, and how often it jumped. */
export type BranchHits = ReadonlyMap<number, readonly [number, number]>;

export type UnreachedCode = {
  /** In the order in which they were met. */
  pcs: Set<number>;
  /** Whether any way through it does more than revert. */
  acts: boolean;
  /** Whether an assert fails on some way. */
  asserts: boolean;
  /** Whether it is one of the compiler's panics, such as for an overflow, and nothing else. */
  onlyPanics: boolean;
};

const MAX_STEPS = 200_000;
const ASSERT = 1;
const PANIC_SIZE = 0x24;
const PANICS = [ASSERT, 0x11, 0x12, 0x21, 0x22, 0x31, 0x32, 0x41, 0x51];

function isAct(op: number): boolean {
  const isCallOrLog = op >= Op.LOG0 && ![Op.REVERT, Op.INVALID, Op.STATICCALL].includes(op);
  return isCallOrLog || op === Op.STOP || op === Op.SSTORE || op === Op.TSTORE;
}

/** The stack under the operands of the instruction that is about to run. Its other values are those of one run only. */
export function snapshotStack(
  machine: Machine,
  mapped: MappedCode,
  operands: number,
): StackSnapshot {
  const height = machine.stackHeight();
  return Array.from({ length: Math.max(0, height - operands) }, (_, index) => {
    const word = Number(machine.peek(height - 1 - index));
    return mapped.isDestination(word) ? word : UNKNOWN;
  });
}

function apply(stack: StackSnapshot, mapped: MappedCode, pc: number): void {
  const { code } = mapped;
  const op = code[pc] as number;
  const top = stack.length - 1;
  if (op >= Op.PUSH0 && op <= Op.PUSH32) {
    const value = immediateAt(code, pc);
    stack.push(value < 1n << 24n ? Number(value) : UNKNOWN);
  } else if (op >= Op.DUP1 && op < Op.SWAP1) {
    stack.push(stack[top - (op - Op.DUP1)] ?? UNKNOWN);
  } else if (op >= Op.SWAP1 && op <= Op.SWAP16) {
    const other = Math.max(0, top - 1 - (op - Op.SWAP1));
    [stack[top], stack[other]] = [stack[other] as number, stack[top] as number];
  } else if (op === Op.ISZERO && (stack[top] ?? UNKNOWN) !== UNKNOWN) {
    stack[top] = Number(stack[top] === 0);
  } else {
    const { pops = 0, pushes = 0 } = OPCODES[op] ?? {};
    const operands = stack.splice(Math.max(0, stack.length - pops));
    // Without the optimizer, the address of a library's function is masked before the jump.
    const address =
      op === Op.AND ? operands.find((value) => mapped.isDestination(value)) : undefined;
    if (pushes > 0) stack.push(address ?? UNKNOWN);
  }
}

/**
 * At a branch that has run, only the sides that were taken are followed: the rest lies behind that
 * branch, and not behind this one.
 */
export function findUnreachedCode(
  mapped: MappedCode,
  hits: BranchHits,
  starts: CodePath[],
): UnreachedCode {
  const { code } = mapped;
  const behind = { pcs: new Set<number>(), acts: false, asserts: false, onlyPanics: true };
  const seen = new Set<string>();
  const open = starts.map(({ pc, stack }) => ({ pc, stack: [...stack] }));
  const follow = (pc: number, stack: StackSnapshot): void => {
    const key = `${pc} ${stack.filter((value) => mapped.isDestination(value))}`;
    if (!seen.has(key) && stack.length < 256) open.push({ pc, stack: [...stack] });
    seen.add(key);
  };

  let steps = 0;
  for (let way = open.shift(); way && steps < MAX_STEPS; way = open.shift()) {
    const { stack } = way;
    let panic = UNKNOWN;
    for (let { pc } = way; pc < code.length; pc = nextPc(code, pc), steps++) {
      const op = code[pc] as number;
      const [first = UNKNOWN, second = UNKNOWN] = [stack.at(-1), stack.at(-2)];
      behind.pcs.add(pc);
      behind.acts ||= isAct(op);
      apply(stack, mapped, pc);
      if (op === Op.MSTORE && first === 4) panic = second;
      if (op === Op.JUMP || op === Op.JUMPI) {
        const known = op === Op.JUMP ? 1 : second;
        const [fell, jumped] =
          known === UNKNOWN ? (hits.get(pc) ?? [1, 1]) : [Number(!known), known];
        if (jumped > 0 && mapped.isDestination(first)) follow(first, stack);
        if (fell > 0) follow(pc + 1, stack);
        if (op === Op.JUMPI) behind.onlyPanics = false;
        break;
      }
      if (!OPCODES[op] || op === Op.STOP || op === Op.RETURN || op >= Op.REVERT) {
        const panics = op === Op.REVERT && second === PANIC_SIZE && PANICS.includes(panic);
        behind.asserts ||= (panics && panic === ASSERT) || op === Op.INVALID;
        if (!panics || panic === ASSERT) behind.onlyPanics = false;
        break;
      }
    }
  }
  return behind;
}
