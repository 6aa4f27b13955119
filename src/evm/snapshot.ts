// Snapshots that are taken and returned to while a transaction runs. Going back is a change like
// any other, so frames and checkpoints undo it, and every snapshot stays valid.
import type { Core } from "./core.js";
import * as at from "./layout.js";

export type EngineSnapshot = {
  /** The history from here on has what cells held when the snapshot's transaction began. */
  mark: number;
  /** The cells that this transaction had changed by then. */
  cells: Map<number, Uint8Array>;
};

/** The entries of the journal or the history that hold state, as a cell and the place of its old word. */
function* changes(core: Core, start: number, end: number): Generator<[number, number]> {
  for (let entry = start; entry < end; entry += at.JOURNAL_ENTRY) {
    const cell = core.int(entry);
    // An odd one is the warming of an account or slot.
    if (cell >= at.TRANSIENT && cell % 2 === 0) yield [cell, entry + 8];
  }
}

function wordAt(core: Core, place: number): Uint8Array {
  return core.bytes.slice(place, place + at.WORD);
}

export function takeSnapshot(core: Core): EngineSnapshot {
  const cells = new Map<number, Uint8Array>();
  for (const [cell] of changes(core, at.JOURNAL, core.exports.journalTop())) {
    if (!cells.has(cell)) cells.set(cell, wordAt(core, cell));
  }
  return { mark: core.exports.checkpoint(), cells };
}

/** Transient storage is that of the snapshot in its own transaction, and empty in a later one. `kept` cells stay. */
export function returnTo(
  core: Core,
  snapshot: EngineSnapshot,
  isSameTransaction: boolean,
  kept: number[] = [],
): void {
  const words = new Map(
    [...snapshot.cells].filter(([cell]) => isSameTransaction || cell >= at.STATE),
  );
  const since = [
    ...changes(core, snapshot.mark, core.int(at.HISTORY_END)),
    ...changes(core, at.JOURNAL, core.exports.journalTop()),
  ];
  for (const [cell, old] of since) if (!words.has(cell)) words.set(cell, wordAt(core, old));
  for (const cell of kept) words.delete(cell);
  for (const [cell, word] of words) {
    if (word.every((byte, i) => byte === core.bytes[cell + i])) continue;
    core.exports.recordCell(cell);
    core.bytes.set(word, cell);
  }
}
