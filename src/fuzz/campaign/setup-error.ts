import type { Simulation } from "../../debug/simulation.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";

/** The error for a constructor or `setUp` that failed. Its context has the stack and the calls. */
export function setupError(
  subject: string,
  { revertReason, explanation, stack, callTrace }: Simulation,
): CupelError {
  const place = stack.find(({ path }) => path !== undefined);
  const where = place ? ` at ${place.path}:${place.line}` : "";
  const message = `${sanitize(subject)} failed${where}: ${revertReason}. ${explanation ?? "Nothing can be tested until it succeeds."}`;
  return new CupelError("DEPLOYMENT_FAILED", message, { stack, callTrace });
}
