import { type Condition, findLastFrom } from "../../project/syntax/source-index.js";
import type { SourceFile } from "../../project/types.js";

/** Finds the conditions of a file by the ranges of a source map. */
export class Conditions {
  /** Those that have a keyword. */
  readonly #statements: Condition[];
  /** Each `&&`, `||` and `?:`, by its start and end. */
  readonly #expressions: Map<string, Condition>;

  constructor({ index: { conditions } }: SourceFile) {
    this.#statements = conditions.filter(({ keyword }) => keyword);
    const expressions = conditions.filter(({ keyword }) => !keyword);
    this.#expressions = new Map(expressions.map((one) => [`${one.start} ${one.end}`, one]));
  }

  /** The condition whose brackets hold a range. */
  around(start: number, length: number): Condition | undefined {
    const last = findLastFrom(this.#statements, start);
    return last && start + length <= last.end ? last : undefined;
  }

  /** The condition that a jump with this range decides, if a person wrote it. */
  decidedAt(start: number, length: number): Condition | undefined {
    const last = findLastFrom(this.#statements, start);
    if (last?.start === start) {
      return last.keyword === "do"
        ? this.#statements.find((one) => one.start >= last.bodyEnd)
        : last;
    }
    const expression = this.#expressions.get(`${start} ${start + length}`);
    return expression && (this.around(start, length) ?? expression);
  }
}
