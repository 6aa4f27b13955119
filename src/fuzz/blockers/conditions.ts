// The conditions that a person wrote, as against the checks that a compiler adds.
import { tokens } from "../../project/sources/scan.js";

/** Offsets count bytes, as a source map does. */
export type Condition = {
  /** `if`, `require` and so on; empty for a `&&`, `||` or `?:` that stands in none of those. */
  keyword: string;
  start: number;
  /** Where the keyword's brackets close. */
  end: number;
  /** Where what it governs ends. */
  bodyEnd: number;
};

type Token = { text: string; offset: number };

const KEYWORDS = ["if", "require", "assert", "while", "for", "do", "switch", "case"];
const OPENERS = ["(", "[", "{"];
const CLOSERS = [")", "]", "}"];

/** A source file, read for its conditions. */
export class Conditions {
  readonly #bytes: Buffer;
  readonly #written: Condition[] = [];
  readonly #expressions = new Map<string, Condition | undefined>();

  constructor(content: string) {
    this.#bytes = Buffer.from(content);
    const all = [...tokens(this.#bytes.toString("latin1"))];
    const partners = getPartners(all);
    const getEnd = (index: number): number => (all[index]?.offset ?? this.#bytes.length) + 1;
    /** The first of these marks that is in no bracket opened since `start`. */
    const next = (start: number, marks: string[]): number => {
      let index = start;
      while (all[index] && !marks.includes(all[index]?.text ?? ""))
        index = (partners.get(index) ?? index) + 1;
      return index;
    };
    for (const [index, { text: keyword, offset: start }] of all.entries()) {
      if (!KEYWORDS.includes(keyword)) continue;
      // Assembly puts no brackets around a condition.
      const hasBrackets = all[index + 1]?.text === "(";
      const body = hasBrackets ? (partners.get(index + 1) ?? index) + 1 : next(index, ["{", ";"]);
      const stop = next(body, ["{", ";", "}"]);
      const end = hasBrackets ? getEnd(body - 1) : getEnd(body) - 1;
      this.#written.push({ keyword, start, end, bodyEnd: getEnd(partners.get(stop) ?? stop) });
    }
  }

  /** The condition whose brackets hold a range. */
  around(start: number, length: number): Condition | undefined {
    const last = this.#lastFrom(start);
    return last && start + length <= last.end ? last : undefined;
  }

  /** The condition that a jump with this range decides, if a person wrote it. */
  decidedAt(start: number, length: number): Condition | undefined {
    const last = this.#lastFrom(start);
    if (last?.start === start)
      return last.keyword === "do" ? this.#written.find((one) => one.start >= last.bodyEnd) : last;
    const key = `${start} ${length}`;
    if (!this.#expressions.has(key)) {
      const end = start + length;
      const isLogical = branches(this.#bytes.toString("latin1", start, end));
      const own = { keyword: "", start, end, bodyEnd: end };
      this.#expressions.set(key, isLogical ? (this.around(start, length) ?? own) : undefined);
    }
    return this.#expressions.get(key);
  }

  toPlainText({ start, end }: Pick<Condition, "start" | "end">): string {
    return this.#bytes.toString("utf8", start, end);
  }

  #lastFrom(offset: number): Condition | undefined {
    let [low, high] = [0, this.#written.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#written[middle] as Condition).start <= offset) low = middle + 1;
      else high = middle;
    }
    return this.#written[low - 1];
  }
}

/** By the index of each opening bracket, that of the one that closes it. */
function getPartners(all: Token[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open: number[] = [];
  for (const [index, { text }] of all.entries()) {
    if (OPENERS.includes(text)) open.push(index);
    else if (CLOSERS.includes(text) && open.length > 0) partners.set(open.pop() as number, index);
  }
  return partners;
}

/** Whether the text is an expression whose outermost operator is `&&`, `||` or `?:`. */
function branches(text: string): boolean {
  let depth = 0;
  let found = false;
  for (const token of tokens(text)) {
    if (OPENERS.includes(token.text)) depth++;
    else if (CLOSERS.includes(token.text)) depth--;
    else if (depth > 0) continue;
    else if (token.text === "=" || token.text === "return") return false;
    else found ||= ["||", "?"].includes(token.text) || text.startsWith("&&", token.offset);
  }
  return found;
}
