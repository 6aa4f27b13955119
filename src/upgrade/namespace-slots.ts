import { wordToHex } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { listNamespaces, SlotUsage } from "../project/syntax/slot-usage.js";
import type { Build, StorageItem } from "../project/types.js";
import { checkAccessors } from "./check-accessors.js";
import type { Assessment } from "./hazard.js";

/** OpenZeppelin's. Its slot is a literal, and is missing from the code only if it is overridden or unused. */
const LOCK = "InitializableStorage";

/** Whether the namespaces that both versions annotate alike are where both keep their values. */
export function checkNamespaceSlots(before: Build, after: Build, assessment: Assessment): void {
  if ([before, after].every((build) => listNamespaces(build).length === 0)) return;
  if (!before.sources || !after.sources) {
    assessment.unchecked.push("Whether the code keeps each namespace where its annotation says.");
    return;
  }
  const [oldSource, newSource] = [new SlotUsage(before), new SlotUsage(after)];
  const reported = checkAccessors(oldSource, newSource, assessment);
  for (const item of listNamespaces(after)) {
    const isNew = !listNamespaces(before).some(({ namespace }) => namespace === item.namespace);
    if (!isNew || reported.has(item.namespace) || newSource.findSign(item) !== "none") continue;
    assessment.unchecked.push(
      `Where the new ${sanitize(item.label)} really is: the new version does not have ${annotatedSlot(item)}, in its code or constants.`,
    );
  }
  for (const item of listNamespaces(before)) {
    const kept = listNamespaces(after).find(({ namespace }) => namespace === item.namespace);
    const old = oldSource.findSign(item);
    if (!kept || old === "unused" || reported.has(item.namespace)) continue;
    const next = newSource.findSign(kept);
    const variable = sanitize(item.label);
    const slot = annotatedSlot(item);
    const [isInOld, isInNew] = [old !== "none", next === "code" || next === "source"];
    if (isInOld !== isInNew) {
      const [has, lacks] = isInOld ? ["old", "new"] : ["new", "old"];
      const message = `${variable} is annotated alike in both versions, but only the ${has} one has ${slot}, in its code or constants. Check which slot the ${lacks} one uses.`;
      assessment.findings.push({ kind: "moved", variable, message });
    } else if (!isInOld) {
      assessment.unchecked.push(
        `Where ${variable} really is: neither version has ${slot}, in its code or constants.`,
      );
    } else if (old !== next || (old === "source" && item.label === LOCK)) {
      const where =
        old === next ? "neither version" : `only the ${old === "code" ? "old" : "new"} one`;
      assessment.conditions.push(
        `Both versions must keep ${variable} in the same place. Their sources name ${slot}, but ${where} has it in its code. Look for an override that gives another slot.`,
      );
    }
  }
}

function annotatedSlot({ slot, namespace = "" }: StorageItem): string {
  return `${wordToHex(BigInt(slot))}, the slot of ${sanitize(namespace)}`;
}
