import type { Build } from "../types.js";
import { Constants } from "./constants.js";
import { type Declaration, declarationsReached } from "./reach.js";

/** The source that a contract is made of, scanned once for all who ask about it. */
export type Reading = { build: Build; declarations: Declaration[]; constants: Constants };

export function readingOf(build: Build): Reading {
  const declarations = declarationsReached(build);
  return { build, declarations, constants: new Constants(declarations) };
}
