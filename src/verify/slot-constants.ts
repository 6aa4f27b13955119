import type { Task } from "../primitives/task.js";
import { SlotUsage } from "../project/syntax/slot-usage.js";
import { unlessUncompilable } from "../session/recognise-code.js";
import type { Session } from "../session/session.js";
import { compiled } from "./compiled.js";
import { toTrieKey } from "./proof/get-proof.js";
import type { Holding } from "./storage/entries.js";

/** By the key of a slot, the constant of the source that equals it. Only unnamed slots need that. */
export async function slotConstants(
  session: Session,
  contract: string,
  holdings: Holding[],
  task: Task,
): Promise<Map<string, string>> {
  if (holdings.every(({ location }) => location)) return new Map();
  const build = await unlessUncompilable(() =>
    compiled(session, contract, task, { sourceMaps: true }),
  );
  const constants = build ? new SlotUsage(build).listConstants() : [];
  // A small number equals a slot by chance.
  const large = constants.filter(({ value }) => value >> 128n > 0n);
  return new Map(large.map(({ name, value }) => [toTrieKey(value), name]));
}
