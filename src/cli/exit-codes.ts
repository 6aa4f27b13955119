export const EXIT = {
  allHolds: 0,
  /** A failed property, a revert, a mismatch. */
  finding: 1,
  /** The job could not be done: usage, input, compiler, RPC. */
  notDone: 2,
  badServerConfig: 78,
} as const;

/** A file that was asked for and is missing leaves the job undone, but hides no finding. */
export function exitCodeAfterWriting(code: number, hasWrittenAll: boolean): number {
  return hasWrittenAll || code === EXIT.finding ? code : EXIT.notDone;
}
