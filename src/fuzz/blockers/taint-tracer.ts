// Follows a transaction with a second stack, which says of each word how it came about.
import { Op } from "../../evm/enums.js";
import { OPCODES } from "../../evm/opcodes.js";
import type { FrameEntry, Machine, Tracer } from "../../evm/types.js";
import { isCreation } from "../../trace/trace.js";
import type { MappedCode, MappedPosition, WrittenCondition } from "./mapped-code.js";
import type { Taint, TaintOrigin } from "./taint.js";
import { type StackSnapshot, snapshotStack } from "./unreached-code.js";

export type TaintedOperand = { value: bigint; origins: readonly TaintOrigin[] | undefined };

/** Where a caller goes on if its call succeeds. */
export type Continuation = { mapped: MappedCode; pc: number; stack: StackSnapshot };

/** `place` is that of the last instruction from the source. */
export type Comparison = {
  op: number;
  place: MappedPosition | undefined;
  operands: [TaintedOperand, TaintedOperand];
};

/** A constant has none. */
export type Fact =
  | {
      origins: readonly TaintOrigin[] | undefined;
      comparison?: Comparison;
      /** Whether the word is the opposite of the value that has these origins. */
      isNegated?: boolean;
      isCompilerCheck?: boolean;
    }
  | undefined;

export type TracedBranch = {
  mapped: MappedCode;
  pc: number;
  /** The condition in which the last instruction from the source stood. */
  within: WrittenCondition | undefined;
  fact: Fact;
  machine: Machine;
  /** Tells apart the chains of calls, internal and external, that lead here. */
  route: number;
  /** Innermost first. */
  callers: Continuation[];
};

export type Watch = {
  getMappedCode(frame: FrameEntry): MappedCode | undefined;
  /** Is told of each JUMPI before it runs. The last thing that it gave is called if the frame fails. */
  branch(branch: TracedBranch): (() => void) | undefined;
  /** Without it, only comparisons are followed. */
  taint?: Taint;
};

type Frame = {
  mapped: MappedCode | undefined;
  stack: Fact[];
  place: MappedPosition | undefined;
  /** That of each internal function that it is in, innermost last. */
  routes: number[];
  callers: Continuation[];
  /** After the call that it is making. */
  continuation?: Continuation;
  onFailure?: () => void;
  /** The last comparison that it put in memory, and where: how a truth value is returned. */
  stored?: { offset: bigint; fact: Fact } | undefined;
  /** Where its present call is to put its result. */
  resultAt?: bigint;
};

const MAX_CALLERS = 8;

/** What only the compiler's own checks of a call look at. */
const COMPILER_CHECK: Fact = { origins: undefined, isCompilerCheck: true };
const SIZES = [Op.CALLDATASIZE, Op.RETURNDATASIZE, Op.EXTCODESIZE];

/** The optimizer tests for inequality by a difference. */
function compares(op: number): boolean {
  return (op >= Op.LT && op <= Op.EQ) || op === Op.SUB || op === Op.XOR;
}

/** Whether the instructions there test the word before them for zero. `x == -1` becomes `x + 1`. */
function isTested(mapped: MappedCode | undefined, pc: number): boolean {
  const [next, , , after] = mapped?.code.subarray(pc, pc + 4) ?? [];
  return next === Op.ISZERO || (next === Op.PUSH2 && after === Op.JUMPI);
}

export function createTaintTracer({ getMappedCode, branch, taint }: Watch): Tracer {
  const frames: Frame[] = [];
  let frame: Frame;

  function compute(pc: number, op: number, machine: Machine): void {
    const { stack } = frame;
    const { pops = 0, pushes = 0 } = OPCODES[op] ?? {};
    const [first, second] = [stack.at(-1), pops > 1 ? stack.at(-2) : undefined];
    const origins = taint?.follow(op, machine, (depth) => stack.at(-1 - depth)?.origins);
    if (op === Op.MSTORE || op >= Op.CALL) noteMemory(frame, op, second, machine);
    stack.length = Math.max(0, stack.length - pops);
    if (pushes === 0) return;
    const isCompilerCheck =
      pops > 0 && (first?.isCompilerCheck || second?.isCompilerCheck) === true;
    if (compares(op) || (op === Op.ADD && isTested(frame.mapped, pc + 1))) {
      const operands: Comparison["operands"] = [
        { value: machine.peek(0), origins: first?.origins },
        { value: machine.peek(1), origins: second?.origins },
      ];
      const constant = operands[first?.origins ? 1 : 0];
      if (op === Op.ADD) constant.value = BigInt.asUintN(256, -constant.value);
      stack.push({ origins, isCompilerCheck, comparison: { op, place: frame.place, operands } });
    } else if (op === Op.ISZERO) stack.push(first && { ...first, isNegated: !first.isNegated });
    else if (SIZES.includes(op))
      stack.push(origins ? { ...COMPILER_CHECK, origins } : COMPILER_CHECK);
    // A decoder finds the end of its data by adding a size.
    else if (op === Op.ADD && isCompilerCheck) stack.push({ origins, isCompilerCheck });
    else if (op === Op.AND || op === Op.OR) {
      const comparison = decisive(op, [first, second], machine);
      stack.push(comparison ? { origins, comparison } : origins && { origins });
    } else if (op === Op.MLOAD && frame.stored && frame.stored.offset === machine.peek(0))
      stack.push(frame.stored.fact);
    else stack.push(origins && { origins });
  }

  return {
    enter(entry) {
      const mapped = isCreation(entry) ? undefined : getMappedCode(entry);
      const caller = frames.at(-1);
      const next = caller?.continuation;
      const callers = caller && next ? [next, ...caller.callers].slice(0, MAX_CALLERS) : [];
      const selector = entry.input.subarray(0, 4).reduce(extended, 0);
      const route = [next?.pc ?? 0, selector].reduce(extended, caller?.routes.at(-1) ?? 0);
      frame = { mapped, stack: [], place: undefined, routes: [route], callers };
      frames.push(frame);
      taint?.enter(entry, mapped);
    },
    exit({ output, status }) {
      if (status !== "success") frame.onFailure?.();
      const fact = output.length === 32 ? frames.at(-1)?.stored?.fact : undefined;
      frames.pop();
      frame = frames.at(-1) as Frame;
      if (frame) frame.stored = fact && { offset: frame.resultAt ?? -1n, fact };
      taint?.exit(output.length);
    },
    ...(taint && { hash: (preimage, digest) => taint.learnHash(preimage, digest) }),
    step(pc, op, machine) {
      const { mapped, stack } = frame;
      frame.place = mapped?.getPlace(pc) ?? frame.place;
      const top = stack.length - 1;
      if (op >= Op.PUSH0 && op <= Op.PUSH32) stack.push(undefined);
      else if (op >= Op.DUP1 && op < Op.SWAP1) stack.push(stack[top - (op - Op.DUP1)]);
      else if (op >= Op.SWAP1 && op <= Op.SWAP16) {
        const other = top - 1 - (op - Op.SWAP1);
        const fact = stack[top];
        stack[top] = stack[other];
        stack[other] = fact;
      } else {
        if (op === Op.JUMPI && mapped) {
          const { place, routes, callers } = frame;
          const whence = { within: place?.within, route: routes.at(-1) ?? 0, callers };
          const fact = stack[top - 1];
          frame.onFailure = branch({ mapped, pc, fact, machine, ...whence }) ?? frame.onFailure;
        } else if (op === Op.JUMP || op >= Op.CREATE) noteRoute(frame, pc, op, machine);
        compute(pc, op, machine);
      }
    },
  };
}

function extended(route: number, step: number): number {
  return (Math.imul(route, 0x01000193) + step) | 0;
}

function noteRoute(frame: Frame, pc: number, op: number, machine: Machine): void {
  const { mapped, routes } = frame;
  if (op !== Op.JUMP) {
    const stack = mapped && [...snapshotStack(machine, mapped, OPCODES[op]?.pops ?? 0), 1];
    frame.continuation = mapped && stack && { mapped, pc: pc + 1, stack };
  } else if (mapped?.jumpAt(pc) === "i") routes.push(extended(routes.at(-1) ?? 0, pc));
  else if (mapped?.jumpAt(pc) === "o" && routes.length > 1) routes.pop();
}

function isTruth(fact: Fact): boolean {
  const op = fact?.comparison?.op ?? 0;
  return op >= Op.LT && op <= Op.EQ;
}

function noteMemory(frame: Frame, op: number, value: Fact, machine: Machine): void {
  if (op === Op.MSTORE) {
    if (isTruth(value)) frame.stored = { offset: machine.peek(0), fact: value };
    else if (frame.stored && frame.stored.offset === machine.peek(0)) frame.stored = undefined;
  } else if (op === Op.RETURN) {
    if (frame.stored?.offset !== machine.peek(0)) frame.stored = undefined;
  } else frame.resultAt = machine.peek(op === Op.CALL || op === Op.CALLCODE ? 5 : 4);
}

/** The comparison that decides an AND or an OR. A mask leaves a truth value as it is, but not a difference. */
function decisive(op: number, facts: [Fact, Fact], machine: Machine): Comparison | undefined {
  if (!facts.some(isTruth)) return undefined;
  const deciding = facts.filter((_, depth) => (machine.peek(depth) === 0n) === (op === Op.AND));
  return (deciding.length > 0 ? deciding : facts).find(isTruth)?.comparison;
}
