import { parseInteger } from "../../abi/values.js";
import { Op } from "../../evm/enums.js";
import { immediateAt, nextPc } from "../../evm/opcodes.js";
import { byteLength, bytesToHex } from "../../primitives/bytes.js";
import { stripMetadata } from "../../project/bytecode/metadata.js";
import { tokens } from "../../project/sources/scan.js";

/** What the code under test mentions. */
export type DictionaryConstants = { numbers: bigint[]; strings: string[] };

const MAX_CONSTANTS = 20_000;
const LONGEST_STRING = 64;

/** What the code pushes, without the targets of its jumps. */
function* pushedBy(code: Uint8Array): Generator<bigint> {
  const end = byteLength(stripMetadata(bytesToHex(code)));
  for (let pc = 0; pc < end; pc = nextPc(code, pc)) {
    const op = code[pc] as number;
    if (op < Op.PUSH1 || op > Op.PUSH32) continue;
    const value = immediateAt(code, pc);
    if (op !== Op.PUSH2 || code[Number(value)] !== Op.JUMPDEST) yield value;
  }
}

function numberIn(literal: string, next: string): bigint | undefined {
  for (const text of [`${literal} ${next}`, literal]) {
    try {
      return parseInteger(text, "literal");
    } catch {
      // What follows is no unit, or the literal is a fraction or a version.
    }
  }
  return undefined;
}

/** The optimizer takes many constants apart, so the source is read as well as the code. */
export function extractConstants(codes: Uint8Array[], sources: string[]): DictionaryConstants {
  const numbers = new Set(codes.flatMap((code) => [...pushedBy(code)]));
  const strings = new Set<string>();
  for (const source of sources) {
    let previous = "";
    for (const { text } of tokens(source)) {
      const value = /^\d/.test(previous)
        ? numberIn(previous, /^[a-z]+$/.test(text) ? text : "")
        : undefined;
      if (value !== undefined) numbers.add(value);
      const isLiteral = /^["']/.test(text) && previous !== "import" && previous !== "from";
      if (isLiteral && text.length <= LONGEST_STRING + 2) strings.add(text.slice(1, -1));
      previous = text;
    }
  }
  return {
    numbers: [...numbers].slice(0, MAX_CONSTANTS),
    strings: [...strings].slice(0, MAX_CONSTANTS),
  };
}
