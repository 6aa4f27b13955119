import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Session } from "../session/session.js";
import { checkInitializers } from "./check-initializers.js";
import { compareLayouts } from "./compare-layouts.js";
import type { Assessment, Hazard } from "./hazard.js";
import { checkImmutables } from "./immutables.js";
import { checkNamespaceSlots } from "./namespace-slots.js";
import { namespacesIn } from "./namespaces.js";
import { sourceDiff } from "./source-diff.js";
import { checkUpgradePath } from "./upgrade-path.js";
import { artifactVersion, deployedVersion, namedVersion, type Version } from "./versions.js";

export type UpgradeInput = {
  old: string;
  new: string;
  allowRenames?: boolean | undefined;
  rpc?: string | undefined;
};

export type UpgradeOutput = Assessment & {
  safe: boolean;
  old: string;
  new: string;
  sourceDiff?: string | undefined;
};

const isAddress = (text: string): boolean => /^\s*0x/i.test(text);

/** Artifacts are looked for in `confinedTo` only, if that is given. */
export async function runUpgradeCheck(
  session: Session,
  input: UpgradeInput,
  task: Task,
  confinedTo?: string,
): Promise<UpgradeOutput> {
  const hasAddress = isAddress(input.old) || isAddress(input.new);
  const load = async (text: string): Promise<Version> => {
    if (isAddress(text))
      return deployedVersion(session, await session.node(input.rpc, task), text, task);
    if (/\.json$/i.test(text)) return artifactVersion(text, confinedTo);
    return namedVersion(session, text, hasAddress, task);
  };
  const [before, after] = [await load(input.old), await load(input.new)];
  const { hazards, notes } = compareLayouts(before.layout, after.layout);
  const isAllowed = ({ kind }: { kind: string }): boolean =>
    kind === "renamed" && input.allowRenames === true;
  const result: Omit<UpgradeOutput, "safe"> = {
    old: before.label,
    new: after.label,
    findings: hazards.filter((hazard) => !isAllowed(hazard)).map(withAdvice),
    conditions: [],
    unchecked: listUnchecked([before, after]),
    notes: [
      ...new Set([...before.notes, ...after.notes]),
      ...notes,
      ...hazards.filter(isAllowed).map(({ message }) => message),
    ],
  };
  if (before.build && after.build) {
    const [old, next] = [before.build, after.build];
    checkNamespaceSlots(old, next, result);
    checkUpgradePath(old.contract.abi, next.contract.abi, before.deployed?.proxy, result);
  } else {
    result.unchecked.push(
      "Whether a UUPS proxy can still be upgraded: give both by name or address.",
    );
  }
  checkImmutables(before, after, result);
  await checkInitializers(session, [before, after], result, task);
  const diff =
    hasAddress && before.build && after.build ? sourceDiff(before.build, after.build) : undefined;
  if (hasAddress && diff === undefined)
    result.unchecked.push("The source diff: one version's source is not at hand.");
  return {
    safe: result.findings.length === 0,
    ...result,
    ...(diff !== undefined && { sourceDiff: diff }),
  };
}

function withAdvice(hazard: Hazard): Hazard {
  if (hazard.kind !== "renamed") return hazard;
  const advice = "If that is meant, give --allow-renames (allowRenames in the tool).";
  return { ...hazard, message: `${hazard.message} ${advice}` };
}

/** What the layouts do not tell. Where that may be all that matters, there is no verdict. */
function listUnchecked(versions: Version[]): string[] {
  const items = versions.flatMap(({ layout }) => layout.storage);
  const lines = ["Slots that assembly uses outside the layout, and what the new code does."];
  if (versions.some(({ build }) => !build)) {
    if (items.some(({ namespace }) => namespace)) {
      const message =
        "One version has ERC-7201 namespaces, which the other, an artifact, does not list. Give both by name or address.";
      throw new CupelError("UNSUPPORTED", message);
    }
    lines.push(
      "ERC-7201 namespaces, the members of enums and what value types wrap: an artifact does not list them.",
    );
  }
  const compilers = versions.map(({ build }) => build?.contract.compiler.version ?? "");
  if (compilers.some((version) => /^0\.([0-7]\.|8\.1?\d\b)/.test(version))) {
    lines.push("ERC-7201 namespaces: solc keeps their annotation only from 0.8.20 on.");
  }
  // Namespaces of one name are told apart by their libraries, as long as those keep their names.
  const [old = [], next = []] = versions.map(({ layout }) => namespacesIn(layout));
  const unmatched = old.filter(({ type }) => next.every((one) => one.type.label !== type.label));
  const plain = (versions[0]?.layout.storage ?? []).filter(({ namespace }) => !namespace);
  const names = [...plain, ...unmatched.map(({ item }) => item)].map(({ label }) => label);
  const repeated = names.find((name, i) => !name.startsWith("__gap") && names.indexOf(name) < i);
  if (repeated)
    lines.push(`Whether the variables named ${sanitize(repeated)} changed places with each other.`);
  return lines;
}
