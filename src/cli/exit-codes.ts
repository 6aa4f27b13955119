export const EXIT = {
  allHolds: 0,
  /** A failed property, a revert, a mismatch. */
  finding: 1,
  /** The job could not be done: usage, input, compiler, RPC. */
  notDone: 2,
  badServerConfig: 78,
} as const;
