// Feedback is kept per shape: codes that differ only in what their PUSH32s push are one shape.
// That is where immutables are, so all instances of a contract share their coverage.
import { Op } from "../enums";
import {
  FEEDBACK,
  FEEDBACK_END,
  PROBE_SIZE,
  SHAPE_SITES,
  TRAIT_IMMEDIATE,
  TRAITS,
} from "../layout";

@unmanaged
export class Shape {
  next: i32;
  /** A copy of the first code that had this shape. */
  bytes: i32;
  size: i32;
}

/** A comparing instruction, and how near it has come to the result that it has never had. */
@unmanaged
export class Comparison {
  // The operands at the nearest, top of the stack first.
  a0: u64;
  a1: u64;
  a2: u64;
  a3: u64;
  b0: u64;
  b1: u64;
  b2: u64;
  b3: u64;
  /** Zero once both results were seen. */
  gap: u64;
  /** Bit 0: it has been false. Bit 1: it has been true. */
  seen: i32;
  op: i32;
}

/** Past either of these, new code runs without feedback. The rest of the area is for paths. */
const MAX_SHAPES = 1024;
const SHAPES_LIMIT = FEEDBACK_END - 8 * 1024 * 1024;

let end = FEEDBACK;
let shapeCount = 0;
let newest = 0;

export function newestShape(): i32 {
  return newest;
}

export function forgetShapes(): void {
  end = FEEDBACK;
  shapeCount = 0;
  newest = 0;
}

/** Zeroed bytes of the feedback area, or zero when it is full. */
export function reserve(size: i32): i32 {
  const at = end;
  if (size > FEEDBACK_END - at - 8) return 0;
  end = (at + size + 7) & ~7;
  memory.fill(at, 0, size);
  return at;
}

function fits(shape: Shape, bytes: i32, size: i32): bool {
  if (shape.size !== size) return false;
  for (let pc = 0; pc < size; pc++) {
    const op = i32(load<u8>(bytes + pc));
    if (op !== i32(load<u8>(shape.bytes + pc))) return false;
    if (op === Op.PUSH32) {
      pc += 32;
      continue;
    }
    const last = min(pc + i32(load<u8>(op * 8, TRAITS + TRAIT_IMMEDIATE)), size - 1);
    if (memory.compare(bytes + pc, shape.bytes + pc, last - pc + 1) !== 0) return false;
    pc = last;
  }
  return true;
}

/** solc tests for equality with SUB or XOR when only a branch needs the answer. */
function compares(instruction: i32): bool {
  const op = i32(load<u8>(instruction));
  if (op >= Op.LT && op <= Op.EQ) return true;
  if (op !== Op.SUB && op !== Op.XOR) return false;
  const next = i32(load<u8>(instruction, 1));
  if (next === Op.ISZERO) return true;
  const pushed = next - Op.PUSH0;
  return pushed >= 1 && pushed <= 4 && i32(load<u8>(instruction + 2 + pushed)) === Op.JUMPI;
}

function endsBlock(op: i32): bool {
  const calls = op >= Op.CREATE && op <= Op.STATICCALL && op !== Op.RETURN;
  return op === Op.JUMPI || calls;
}

/** Gives each block a probe, each JUMPI two (not taken, taken), and each comparison a record. */
function placeSites(shape: i32, bytes: i32, size: i32): bool {
  let startsBlock = true;
  for (let pc = 0; pc < size; pc++) {
    if (end > SHAPES_LIMIT) return false;
    const op = i32(load<u8>(bytes + pc));
    const sites = shape + SHAPE_SITES + pc * 8;
    if (startsBlock || op === Op.JUMPDEST) store<i32>(sites, reserve(PROBE_SIZE));
    if (op === Op.JUMPI) store<i32>(sites, reserve(2 * PROBE_SIZE), 4);
    if (compares(bytes + pc)) {
      const comparison = changetype<Comparison>(reserve(offsetof<Comparison>()));
      comparison.gap = u64.MAX_VALUE;
      comparison.op = op;
      store<Comparison>(sites, comparison, 4);
    }
    startsBlock = endsBlock(op);
    pc += load<u8>(op * 8, TRAITS + TRAIT_IMMEDIATE);
  }
  return true;
}

export function getShape(bytes: i32, size: i32): i32 {
  for (let known = newest; known; known = changetype<Shape>(known).next) {
    if (fits(changetype<Shape>(known), bytes, size)) return known;
  }
  // Execution can run up to 33 bytes past the end, where it stops.
  const sitesSize = SHAPE_SITES + (size + 34) * 8;
  const start = end;
  if (shapeCount === MAX_SHAPES || sitesSize + size > SHAPES_LIMIT - start) return 0;
  const shape = changetype<Shape>(reserve(sitesSize + size));
  if (!placeSites(start, bytes, size)) {
    end = start;
    return 0;
  }
  shape.next = newest;
  shape.bytes = start + sitesSize;
  shape.size = size;
  memory.copy(shape.bytes, bytes, size);
  shapeCount++;
  newest = start;
  return start;
}
