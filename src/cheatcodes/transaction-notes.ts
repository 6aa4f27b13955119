import type { Flow } from "../evm/enums.js";
import type { CheatcodeRevert } from "./cheatcode-revert.js";

/** What cheatcodes remember for one transaction. Unlike `CheatState`, it is changed in place. */
export class TransactionNotes {
  /** Whether ds-test's `failed` slot has been written. */
  wroteFailed = false;
  /** This transaction's part of `CheatState.storageAccesses`. */
  storageAccesses: number[] | undefined;
  /** The section that `startSnapshotGas` opened, with the gas that was left. */
  gasSection: { names: string[]; gasLeft: bigint } | undefined;
  gasResets = 0;
  /** The whole transactions that have run inside this one, and their gas. */
  transactions = 0;
  transactionGas = 0n;
  /** What answers the frame that is about to start. */
  answer: CheatcodeRevert | undefined;
  /** The frames of cheatcodes that have gone on to run code, with what is to be done as each ends. */
  readonly cheatcodeFrames = new Map<number, () => void>();
  /** The slots that a cheatcode has made cold. */
  readonly cooled = new Set<number>();
  /** What is to be done as a frame ends, last first. */
  readonly frameEnds = new Map<number, ((status: Flow) => void)[]>();
  /** What is to be done as the transaction ends, last first. */
  readonly finishers: (() => void)[] = [];

  atEndOf(frame: number, finish: (status: Flow) => void): void {
    this.frameEnds.set(frame, [finish, ...(this.frameEnds.get(frame) ?? [])]);
  }

  atEnd(finish: () => void): void {
    this.finishers.unshift(finish);
  }
}
