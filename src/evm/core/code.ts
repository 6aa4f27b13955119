import { Op } from "../enums";
import { MARK_JUMPDEST, OWNER_CODE, TRAIT_IMMEDIATE, TRAITS } from "../layout";
import { reverse } from "./bytes";
import { keccak } from "./keccak/keccak";
import { getShape } from "./shape";
import { Entry, state } from "./table";

/** Bytecode with its analysis. The key is its hash. */
@unmanaged
export class Code extends Entry {
  bytes: i32;
  size: i32;
  marks: i32;
  /** Zero for init code, of which no feedback is kept. */
  shape: i32;
}

/** Zeros follow the code, so that a PUSH at its end and the STOP after it need no check. */
const PADDING = 40;
const HASH = i32(memory.data(32, 16));

/** @inline */
function padded(size: i32): i32 {
  return (size + PADDING + 7) & ~7;
}

/** The bytes that a code of this size takes with its marks. */
export function codeFootprint(size: i32): i32 {
  return offsetof<Code>() + padded(size) * 5;
}

/** Fills zeroed memory at `at` with the code in a reversed run. */
export function analyze(at: i32, end: i32, size: i32): Code {
  const code = changetype<Code>(at);
  code.bytes = at + offsetof<Code>();
  code.size = size;
  code.marks = code.bytes + padded(size);
  reverse(code.bytes, end - size, size);
  for (let pc = 0; pc < size; pc++) {
    const op = i32(load<u8>(code.bytes + pc));
    if (op === Op.JUMPDEST) store<i32>(code.marks + pc * 4, MARK_JUMPDEST);
    pc += load<u8>(op * 8, TRAITS + TRAIT_IMMEDIATE);
  }
  return code;
}

/** The one record of the code in a reversed run. */
export function internCode(end: i32, size: i32): Code {
  keccak(HASH, end, size);
  const known = state.find(OWNER_CODE, HASH);
  if (known) return changetype<Code>(known);
  const code = analyze(state.add(OWNER_CODE, HASH, codeFootprint(size)), end, size);
  if (size) code.shape = getShape(code.bytes, size);
  return code;
}

/** @inline */
export function isJumpDestination(code: Code, target: i64): bool {
  return target < code.size && (load<i32>(code.marks + i32(target) * 4) & MARK_JUMPDEST) !== 0;
}

/**
 * Whether the code is an EIP-7702 designator: 0xef0100, then an address.
 * @inline
 */
export function isDelegation(code: Code): bool {
  return code.size === 23 && (load<i32>(code.bytes) & 0xffffff) === 0x0001ef;
}
