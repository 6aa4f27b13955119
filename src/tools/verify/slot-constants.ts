import type { Task } from "../../task.js";
import { keyOf } from "../../verify/proof/get-proof.js";
import { readingOf } from "../../verify/source/reading.js";
import type { Holding } from "../../verify/storage/entries.js";
import type { Audit } from "../audit.js";
import { unlessUncompilable } from "../recognise.js";
import { compiled } from "./compiled.js";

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
