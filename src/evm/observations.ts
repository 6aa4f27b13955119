// Words that execution has left in the core's memory. Each function gives the index of one in an
// Int32Array over that memory, or zero when there is none. `pick` is any number from 0 up.
import * as at from "./layout.js";

function read(ints: Int32Array, place: number): number {
  return ints[place >> 2] as number;
}

/** One of the latest `window` digests, or with `preimage`, a word that was hashed to it. */
export function recentHash(
  ints: Int32Array,
  pick: number,
  window: number,
  preimage: boolean,
): number {
  const place = (read(ints, at.HASH_COUNT) - 1 - (pick % window)) & (at.RECENT_HASH_COUNT - 1);
  const digest = read(ints, at.RECENT_HASHES + place * 4);
  return digest === 0 ? 0 : (preimage ? digest - 2 * at.WORD : digest) >> 2;
}

/** The present value of a slot or balance that has changed since the history's `mark`. */
export function changedValue(ints: Int32Array, mark: number, pick: number): number {
  const count = (read(ints, at.HISTORY_END) - mark) / at.JOURNAL_ENTRY;
  return count <= 0 ? 0 : read(ints, mark + (pick % count) * at.JOURNAL_ENTRY) >> 2;
}

/** A word of what the last call returned. */
export function returnedWord(ints: Int32Array, pick: number): number {
  const count = read(ints, at.RETURN_SIZE) >> 5;
  return count === 0 ? 0 : (at.RETURN_END - ((pick % count) + 1) * at.WORD) >> 2;
}

/** An indexed argument or a word of data, from one of the last call's first logs. */
export function loggedWord(ints: Int32Array, pick: number): number {
  let found = 0;
  for (let log = at.LOGS, left = pick & 3; log < read(ints, at.LOGS_END) && left >= 0; left--) {
    const [topics, size] = [read(ints, log + 4), read(ints, log + 8)];
    const words = topics - 1 + (size % at.WORD === 0 ? size / at.WORD : 0);
    if (words > 0) found = (log + at.LOG_HEADER + (1 + ((pick >> 2) % words)) * at.WORD) >> 2;
    log = (log + at.LOG_HEADER + topics * at.WORD + size + 7) & ~7;
  }
  return found;
}

export function blockTimestamp(): number {
  return at.BLOCK_TIMESTAMP >> 2;
}
