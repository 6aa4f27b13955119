import { CupelError } from "../primitives/errors.js";

/** Why neither "verified" nor "it differs" can be said. */
export const DOUBTS = [
  "no-code",
  "no-proofs",
  "bad-proof",
  "other-trie",
  "other-header",
  "unmined",
  "reorganised",
  "no-assertions",
  "contradictory",
  "too-large",
  "incomplete",
  "unknown-proxy",
] as const;
export type DoubtKind = (typeof DOUBTS)[number];

/** Ends a check. A verification reports it as its result; elsewhere it is an error like any other. */
export class Doubt extends CupelError {
  readonly kind: DoubtKind;

  constructor(kind: DoubtKind, message: string) {
    super(kind === "too-large" ? "LIMIT_EXCEEDED" : "UNVERIFIABLE", message, { status: kind });
    this.kind = kind;
  }
}
