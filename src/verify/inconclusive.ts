import { CupelError } from "../primitives/errors.js";

/** Why neither "verified" nor "it differs" can be said. */
export const INCONCLUSIVE_KINDS = [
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
export type InconclusiveKind = (typeof INCONCLUSIVE_KINDS)[number];

/** Ends a check. A verification reports it as its result; elsewhere it is an error like any other. */
export class Inconclusive extends CupelError {
  readonly kind: InconclusiveKind;

  constructor(kind: InconclusiveKind, message: string) {
    super(kind === "too-large" ? "LIMIT_EXCEEDED" : "UNVERIFIABLE", message, { status: kind });
    this.kind = kind;
  }
}
