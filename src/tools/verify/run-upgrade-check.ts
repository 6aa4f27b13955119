import { checksumAddress } from "../../decode/hex.js";
import { CupelError } from "../../errors.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import { compareLayouts } from "../../verify/upgrade/compare-layouts.js";
import { isUnlocked, tryInitializers } from "../../verify/upgrade/initializers.js";
import { sourceDiff } from "../../verify/upgrade/source-diff.js";
import type { Audit } from "../audit.js";
import { unlessUncompilable } from "../recognise.js";
import type { UpgradeInput, UpgradeOutput } from "./check-upgrade.js";
import { artifactVersion, deployedVersion, layoutOf, type Version } from "./versions.js";

const isAddress = (text: string): boolean => /^\s*0x/i.test(text);

/** Artifacts are looked for in `confinedTo` only, if that is given. */
export async function runUpgradeCheck(
  audit: Audit,
  input: UpgradeInput,
  task: Task,
  confinedTo?: string,
): Promise<UpgradeOutput> {
  const hasAddress = isAddress(input.old) || isAddress(input.new);
  const load = async (text: string): Promise<Version> => {
    if (isAddress(text))
      return deployedVersion(audit, await audit.node(input.rpc, task), text, task);
    if (/\.json$/i.test(text)) return artifactVersion(text, confinedTo);
    const needs = { storageLayout: true, sourceMaps: hasAddress, fromSource: true };
    const build = await (await audit.project()).build(text, needs, task);
    return { label: inert(build.contract.id), layout: layoutOf(build), build, notes: build.notes };
  };
  const [before, after] = [await load(input.old), await load(input.new)];
  const hazards = compareLayouts(before.layout, after.layout);
  const isAllowed = ({ kind }: { kind: string }): boolean =>
    kind === "renamed" && input.allowRenames === true;
  const result: Omit<UpgradeOutput, "safe"> = {
    old: before.label,
    new: after.label,
    findings: hazards.filter((hazard) => !isAllowed(hazard)),
    unchecked: blindSpotsOf([before, after]),
    notes: [
      ...new Set([...before.notes, ...after.notes]),
      ...hazards.filter(isAllowed).map(({ message }) => message),
    ],
  };
  for (const version of [before, after])
    await checkInitializers(audit, version, version === after, result, task);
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

/** What the layouts do not tell. Where that may be all that matters, there is no verdict. */
function blindSpotsOf(versions: Version[]): string[] {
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
  if (
    versions.some(({ build }) =>
      /^0\.([0-7]\.|8\.1?\d\b)/.test(build?.contract.compiler.version ?? ""),
    )
  ) {
    lines.push("ERC-7201 namespaces: solc keeps their annotation only from 0.8.20 on.");
  }
  const names = (versions[0]?.layout.storage ?? []).map(({ label }) => label);
  const twin = names.find((name, i) => !name.startsWith("__gap") && names.indexOf(name) < i);
  if (twin)
    lines.push(`Whether the variables named ${inert(twin)} changed places with each other.`);
  return lines;
}

/** An open initializer of the version that is being left is no reason to stay on it. */
async function checkInitializers(
  audit: Audit,
  { build, layout, deployed }: Version,
  isNext: boolean,
  { findings, unchecked, notes }: Omit<UpgradeOutput, "safe">,
  task: Task,
): Promise<void> {
  if (!build || !deployed) return;
  const outlined = await unlessUncompilable(async () =>
    (await audit.project()).outline(build.contract.id, task),
  );
  const marked = (outlined?.outline.functions ?? [])
    .filter(({ modifiers }) => modifiers.some((modifier) => /^(re)?initiali[sz]er/.test(modifier)))
    .map(({ name }) => name);
  const { node, address } = deployed;
  const place = `the ${isNext ? "new" : "old"} implementation, ${checksumAddress(address)}`;
  const initializers = await tryInitializers(node, address, build.contract.abi, marked, task);
  for (const { name, signature, state } of initializers) {
    const isOpen =
      state === "open" ||
      (state === "unknown" &&
        marked.includes(name) &&
        (await isUnlocked(node, address, layout, task)));
    if (isOpen) {
      const fact =
        state === "open"
          ? `Anyone can still initialise ${place}, with ${signature}.`
          : `${signature} is not locked on ${place}: it reverts for made-up arguments, but _initialized is 0.`;
      const message = `${fact} Call _disableInitializers() in its constructor.`;
      if (isNext) findings.push({ kind: "initializable", variable: signature, message });
      else notes.push(message);
    } else if (state === "closed") {
      notes.push(`${signature} is locked on ${place}.`);
    } else {
      unchecked.push(
        `Whether anyone can call ${signature} on ${place}: it reverts for made-up arguments.`,
      );
    }
  }
}
