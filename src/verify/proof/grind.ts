import { setImmediate } from "node:timers/promises";
import { hashPrefixes } from "../../primitives/hasher.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";

/** Each digit of a path takes sixteen times the hashes of the one before. */
export const LONGEST_PATH = 7;
const MAX_HASHES = 2 ** 29;
const FILTER_DIGITS = 4;

/** Finds slots whose hashes start with given digits, so that their proofs pass through there. */
export class Grinder {
  #next = 0;

  /** A slot for each path of at most `longest` digits, and for longer ones that turn up meanwhile. */
  async slotsUnder(paths: string[], longest: number, task: Task): Promise<bigint[]> {
    const wanted = new Set(paths.filter((path) => path.length <= LONGEST_PATH));
    const lengths = [...new Set([...wanted].map((path) => path.length))];
    const filter = new Uint8Array(16 ** FILTER_DIGITS);
    for (const path of wanted) mark(filter, path, 1);

    const slots: bigint[] = [];
    let left = paths.filter((path) => path.length <= longest).length;
    while (left > 0 && this.#next < MAX_HASHES) {
      const prefixes = hashPrefixes(this.#next);
      for (let i = 0; i < prefixes.length; i++) {
        const prefix = prefixes[i] as number;
        if (filter[prefix >>> 16] === 0) continue;
        const digits = prefix.toString(16).padStart(8, "0");
        const length = lengths.find((one) => wanted.delete(digits.slice(0, one)));
        if (length === undefined) continue;
        slots.push(BigInt(this.#next + i));
        if (length <= longest) left--;
        if (length <= FILTER_DIGITS) mark(filter, digits.slice(0, length), 0);
      }
      this.#next += prefixes.length;
      if (this.#next % 2 ** 21 === 0) {
        const millions = Math.round(this.#next / 1e6);
        task.progress?.(
          `Searching for keys to ${count(left, "deep branch", "deep branches")}: ${millions} million hashes`,
        );
      }
      await setImmediate(undefined, { signal: task.signal });
    }
    return slots;
  }
}

function mark(filter: Uint8Array, path: string, value: number): void {
  const bound = (digit: string): number =>
    Number.parseInt(path.slice(0, FILTER_DIGITS).padEnd(FILTER_DIGITS, digit), 16);
  filter.fill(value, bound("0"), bound("f") + 1);
}
