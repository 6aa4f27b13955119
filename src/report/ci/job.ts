/** A kind of finding. The ids are stored by code scanning, so they never change. */
export const RULES = {
  property: "A sequence of calls breaks a property.",
  assertion: "A sequence of calls makes an assertion fail.",
  test: "A Foundry test fails.",
  "not-verified": "A deployment is not what its verification file says, or cannot be shown to be.",
  "partly-verified": "A verification leaves part of a deployment's code or storage unchecked.",
} as const;

/** A path is absolute, and lines count from 1. */
export type CiLocation = { path: string; line: number };

/** One test, or one call of `validateEVM`. */
export type CiCheck = {
  suite: string;
  name: string;
  /** `error`: it could not be done. `open`: nothing is wrong so far, but it has not passed. */
  outcome: "passed" | "failed" | "error" | "open";
  summary: string;
  details?: string;
  finding?: { rule: keyof typeof RULES; place: CiLocation };
};

/** What a command did, in the terms that JUnit and SARIF share. */
export type CiJob = {
  command: "fuzz" | "test" | "verify";
  checks: CiCheck[];
  /** What makes a pass worth less than it seems. */
  warnings: string[];
  /** Why the absence of a finding shows nothing, if the job was stopped before its end. */
  interruption?: string;
};

export function undoneJob(command: CiJob["command"], summary: string): CiJob {
  const name = `cupel ${command}`;
  return { command, checks: [{ suite: name, name, outcome: "error", summary }], warnings: [] };
}
