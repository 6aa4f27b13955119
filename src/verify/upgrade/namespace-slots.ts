// A namespace's place is taken from a comment, which nothing obliges the code to obey.

import { wordToHex } from "../../evm/bytes.js";
import type { Build, StorageItem } from "../../solidity/types.js";
import { inert } from "../../untrusted.js";
import { Constants } from "../source/constants.js";
import { declarationsReached } from "../source/reach.js";
import type { Assessment } from "./hazard.js";

/** Where a version shows that it knows a slot. `unused`: nothing of it names the struct. */
type Sign = "code" | "source" | "none" | "unused";

/** Whether the namespaces that both versions annotate alike are where both keep their values. */
export function checkNamespaceSlots(before: Build, after: Build, assessment: Assessment): void {
  const namespacesOf = ({ contract }: Build): StorageItem[] =>
    contract.storageLayout?.storage.filter(({ namespace }) => namespace) ?? [];
  if (namespacesOf(before).length === 0) return;
  if (!before.sources || !after.sources) {
    assessment.unchecked.push("Whether the code keeps each namespace where its annotation says.");
    return;
  }
  const [signInOld, signInNew] = [signsIn(before), signsIn(after)];
  for (const item of namespacesOf(before)) {
    const heir = namespacesOf(after).find(({ namespace }) => namespace === item.namespace);
    const old = signInOld(item);
    if (!heir || old === "unused") continue;
    const next = signInNew(heir);
    const variable = inert(item.label);
    const slot = `${wordToHex(BigInt(item.slot))}, the slot of ${inert(item.namespace ?? "")}`;
    const [isInOld, isInNew] = [old !== "none", next === "code" || next === "source"];
    if (isInOld !== isInNew) {
      const [has, lacks] = isInOld ? ["old", "new"] : ["new", "old"];
      const message = `${variable} is annotated alike in both versions, but only the ${has} one has ${slot}, in its code or constants. Check which slot the ${lacks} one uses.`;
      assessment.findings.push({ kind: "moved", variable, message });
    } else if (!isInOld) {
      assessment.unchecked.push(
        `Where ${variable} really is: neither version has ${slot}, in its code or constants.`,
      );
    } else if (old === "code" && next === "source") {
      assessment.unchecked.push(
        `Whether the new version still uses ${variable}: ${slot}, is in its source, but no longer in its code.`,
      );
    }
  }
}

function signsIn(build: Build): (item: StorageItem) => Sign {
  const declarations = declarationsReached(build);
  const names = new Set(declarations.flat().flatMap((word) => word.split(".")));
  const values = new Set(new Constants(declarations).all());
  return ({ label, slot }) => {
    // The optimizer adds a member's offset to the last byte, which the standard leaves zero.
    const start = wordToHex(BigInt(slot))
      .slice(2, -2)
      .replace(/^(00)+/, "");
    if (build.contract.runtime.object.includes(start)) return "code";
    if (values.has(BigInt(slot))) return "source";
    return names.has(label) ? "none" : "unused";
  };
}
