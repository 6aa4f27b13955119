// Parameters of one name and type have one role: an id that worked in one call suits the next.
import { TypeKind } from "../../enums";
import { ROLES } from "../../fuzz-loop/records";
import { CALL_VALUE, WORD } from "../../layout";
import { copy } from "../math/word";
import { getFunction } from "./functions";
import { chance, scaled } from "./random";

/** No name has this role. Any `uint256` has it beside its own: what went in often has to come out. */
const ANY_AMOUNT = 0;
const RING = 4;
const VALUES = i32(memory.data(ROLES * RING * WORD, 16));
const COUNTS = i32(memory.data(ROLES * 4, 4));

export function forgetRoles(): void {
  memory.fill(COUNTS, 0, ROLES * 4);
}

/** @inline */
function isAmount(type: i32): bool {
  return load<u8>(type) === TypeKind.Unsigned && load<u16>(type, 2) === 256;
}

/** @inline */
function keep(role: i32, word: i32): void {
  const count = load<u32>(COUNTS + role * 4);
  store<u32>(COUNTS + role * 4, count + 1);
  copy(VALUES + (role * RING + i32(count & (RING - 1))) * WORD, word);
}

/** @inline */
export function keepRoles(call: i32): void {
  const targetFunction = getFunction(call);
  for (let index = 0; index < targetFunction.wordCount; index++) {
    const type = targetFunction.types + index * 4;
    const word = call + CALL_VALUE + (index + 1) * WORD;
    if (load<u8>(type, 1)) keep(load<u8>(type, 1), word);
    if (isAmount(type)) keep(ANY_AMOUNT, word);
  }
}

/** The address of a value that suits the parameter and has lately worked; or zero. */
export function recallArgument(type: i32): i32 {
  let role = i32(load<u8>(type, 1));
  if (isAmount(type) && chance(50)) role = ANY_AMOUNT;
  else if (!role) return 0;
  const count = load<u32>(COUNTS + role * 4);
  if (!count) return 0;
  return VALUES + (role * RING + i32((count - 1 - scaled(min(count, RING))) & (RING - 1))) * WORD;
}
