import { parseInteger } from "../../abi/values.js";
import { Op } from "../../evm/enums.js";
import { immediateAt, nextPc } from "../../evm/opcodes.js";
import { byteLength, bytesToHex } from "../../primitives/bytes.js";
import { stripMetadata } from "../../project/bytecode/metadata.js";
import type { Build } from "../../project/types.js";

/** What the code under test mentions. A number that is listed more often is drawn more often. */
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

function parseLiteral(literal: string): bigint[] {
  try {
    return [parseInteger(literal, "literal")];
  } catch {
    // It is a fraction, or too large for a word.
    return [];
  }
}

/** The optimizer takes many constants apart, so the source is read as well as the code. */
function readConstants(codes: Uint8Array[], { sources = {} }: Build): DictionaryConstants {
  const definitions = Object.values(sources).flatMap(({ index }) => index.definitions);
  const written = new Set(definitions.flatMap(({ numbers = [] }) => numbers));
  const literals = [...written].flatMap(parseLiteral);
  const distinct = new Set([...codes.flatMap((code) => [...pushedBy(code)]), ...literals]);
  // Most of what code pushes is the compiler's, so the author's numbers get about half of the draws.
  const repeats = Math.floor(distinct.size / Math.max(1, literals.length)) - 1;
  const numbers = [...distinct, ...Array.from({ length: repeats }, () => literals).flat()];
  const texts = definitions.flatMap(({ strings = [] }) => strings);
  const strings = new Set(texts.filter(({ length }) => length <= LONGEST_STRING));
  return {
    numbers: numbers.slice(0, MAX_CONSTANTS),
    strings: [...strings].slice(0, MAX_CONSTANTS),
  };
}

/** Each test of a contract asks for the same. */
const latest = new WeakMap<Build, { code: Buffer; constants: DictionaryConstants }>();

/** The list of numbers is the caller's to add to. */
export function extractConstants(codes: Uint8Array[], build: Build): DictionaryConstants {
  const code = Buffer.concat(codes);
  const known = latest.get(build);
  const constants = known?.code.equals(code) ? known.constants : readConstants(codes, build);
  latest.set(build, { code, constants });
  return { ...constants, numbers: [...constants.numbers] };
}
