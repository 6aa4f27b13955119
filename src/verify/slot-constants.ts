import type { Task } from "../primitives/task.js";
import { readingOf } from "../project/syntax/reading.js";
import { unlessUncompilable } from "../session/recognise-code.js";
import type { Audit } from "../session/session.js";
import { compiled } from "./compiled.js";
import { keyOf } from "./proof/get-proof.js";
import type { Holding } from "./storage/entries.js";

/** By the key of a slot, the constant of the source that equals it. Only unnamed slots need that. */
export async function slotConstants(
  audit: Audit,
  contract: string,
  holdings: Holding[],
  task: Task,
): Promise<Map<string, string>> {
  if (holdings.every(({ location }) => location)) return new Map();
  const build = await unlessUncompilable(() =>
    compiled(audit, contract, task, { sourceMaps: true }),
  );
  const constants = build ? readingOf(build).constants.named() : [];
  // A small number equals a slot by chance.
  const large = constants.filter(({ value }) => value >> 128n > 0n);
  return new Map(large.map(({ name, value }) => [keyOf(value), name]));
}
