import type { Build } from "../types.js";
import { ConstantEvaluator } from "./constants.js";
import { declarationsReached, type ReachedDeclaration } from "./reach.js";

/** The source that a contract is made of, scanned once for all who ask about it. */
export type SourceReading = {
  build: Build;
  declarations: ReachedDeclaration[];
  constants: ConstantEvaluator;
};

export function readSources(build: Build): SourceReading {
  const declarations = declarationsReached(build);
  return { build, declarations, constants: new ConstantEvaluator(declarations) };
}
