import { Op } from "../../evm/enums.js";
import { hexToBytes } from "../../primitives/bytes.js";
import { decodeSourceMap, type SourceRange } from "../../project/bytecode/source-map.js";
import { type Condition, findFunctionAt } from "../../project/syntax/source-index.js";
import type { Build, Contract, SourceFile } from "../../project/types.js";
import { Conditions } from "./conditions.js";

/** A condition of the source, in its file. */
export type WrittenCondition = { file: SourceFile; condition: Condition };

/** Where an instruction came from, if that is within a function. */
export type MappedPosition = {
  file: SourceFile;
  range: SourceRange;
  within: WrittenCondition | undefined;
};

const conditionsByFile = new WeakMap<SourceFile, Conditions>();

function findConditions(file: SourceFile): Conditions {
  const conditions = conditionsByFile.get(file) ?? new Conditions(file);
  conditionsByFile.set(file, conditions);
  return conditions;
}

/** A contract's runtime code, laid over its source. */
export class MappedCode {
  readonly contract: Contract;
  readonly code: Uint8Array;
  readonly #sources: NonNullable<Build["sources"]>;
  readonly #ranges: Map<number, SourceRange>;
  /** By offset; `null` for the compiler's own code. */
  readonly #places: (MappedPosition | null | undefined)[];
  readonly #decisions = new Map<number, WrittenCondition | undefined>();
  #withOwnJump: Set<Condition> | undefined;

  constructor(contract: Contract, sources: Build["sources"] = {}) {
    this.contract = contract;
    this.code = hexToBytes(contract.runtime.object);
    this.#sources = sources;
    this.#ranges = decodeSourceMap(contract.runtime);
    this.#places = new Array(this.code.length).fill(undefined);
  }

  isDestination(pc: number): boolean {
    return this.code[pc] === Op.JUMPDEST && this.#ranges.has(pc);
  }

  jumpAt(pc: number): SourceRange["jump"] | undefined {
    return this.#ranges.get(pc)?.jump;
  }

  getPlace(pc: number): MappedPosition | null {
    let place = this.#places[pc];
    if (place === undefined) {
      place = this.#locate(pc);
      this.#places[pc] = place;
    }
    return place;
  }

  /** The condition that a JUMPI decides by its own place in the source. */
  decidedAt(pc: number): WrittenCondition | undefined {
    if (!this.#decisions.has(pc)) {
      const place = this.getPlace(pc);
      const condition =
        place && findConditions(place.file).decidedAt(place.range.start, place.range.length);
      this.#decisions.set(pc, place && condition ? { file: place.file, condition } : undefined);
    }
    return this.#decisions.get(pc);
  }

  /** Whether some JUMPI has the place of the whole condition, keyword and all. */
  hasOwnJump(condition: Condition): boolean {
    this.#withOwnJump ??= new Set(
      [...this.#ranges].flatMap(([pc, { start }]) => {
        const decided = this.code[pc] === Op.JUMPI ? this.decidedAt(pc)?.condition : undefined;
        return decided?.keyword && decided.start === start ? [decided] : [];
      }),
    );
    return this.#withOwnJump.has(condition);
  }

  #locate(pc: number): MappedPosition | null {
    const range = this.#ranges.get(pc);
    const file = range && this.#sources[range.file];
    const scope = range && file && findFunctionAt(file, range.start);
    // What has the range of a whole function is its entry and its exit.
    if (!range || !file || !scope || range.start === scope.start) return null;
    const condition = findConditions(file).around(range.start, range.length);
    return { file, range, within: condition && { file, condition } };
  }
}
