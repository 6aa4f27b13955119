export const HAZARDS = [
  "moved",
  "retyped",
  "renamed",
  "removed",
  "collides",
  "gap",
  "initializable",
  "not-upgradeable",
] as const;

/** A reason why an upgrade is not safe. */
export type Hazard = { kind: (typeof HAZARDS)[number]; variable: string; message: string };

/** What the checks of an upgrade have found so far. */
export type Assessment = {
  findings: Hazard[];
  /** What the upgrade must do to be safe. */
  conditions: string[];
  unchecked: string[];
  notes: string[];
};
