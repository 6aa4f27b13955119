export const HAZARDS = [
  "moved",
  "retyped",
  "renamed",
  "removed",
  "collides",
  "gap",
  "initializable",
] as const;

/** A reason why an upgrade is not safe. */
export type Hazard = { kind: (typeof HAZARDS)[number]; variable: string; message: string };
