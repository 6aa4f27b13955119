import { resolve } from "node:path";
import type { Node } from "../../chain/node.js";
import { checksumAddress } from "../../decode/hex.js";
import { parseAddress } from "../../decode/values.js";
import { CupelError } from "../../errors.js";
import type { Address } from "../../evm/types.js";
import { compareCode } from "../../solidity/match.js";
import { isInside, realPath } from "../../solidity/paths.js";
import type { Build, StorageLayout } from "../../solidity/types.js";
import { readText } from "../../store/text-file.js";
import type { Task } from "../../task.js";
import { inert } from "../../untrusted.js";
import { parseLayout } from "../../verify/artifact.js";
import { compareLayouts } from "../../verify/upgrade/compare-layouts.js";
import { tryInitializers } from "../../verify/upgrade/initializers.js";
import { sourceDiff } from "../../verify/upgrade/source-diff.js";
import type { Audit } from "../audit.js";
import { explore } from "../explored.js";
import { codeAt, recognise, unlessUncompilable } from "../recognise.js";
import type { UpgradeInput, UpgradeOutput } from "./check-upgrade.js";

type Version = {
  label: string;
  layout: StorageLayout;
  /** An artifact has none. */
  build?: Build;
  deployed?: { node: Node; address: Address };
  notes: string[];
};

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
    unchecked: ["Slots that assembly uses outside the layout, and what the new code does."],
    notes: [
      ...new Set([...before.notes, ...after.notes]),
      ...hazards.filter(isAllowed).map(({ message }) => message),
    ],
  };
  if (!before.build || !after.build) {
    if (before.layout.storage.some(({ namespace }) => namespace) && !after.build) {
      const message =
        "The old version has ERC-7201 namespaces, which an artifact does not list. Give the new one by its name.";
      throw new CupelError("UNSUPPORTED", message);
    }
    result.unchecked.push(
      "ERC-7201 namespaces, the members of enums and what value types wrap: an artifact does not list them.",
    );
  }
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

async function deployedVersion(
  audit: Audit,
  node: Node,
  text: string,
  task: Task,
): Promise<Version> {
  const given = parseAddress(text, "An address");
  const layer = (await codeAt(node, given, "latest", task)).at(-1);
  if (!layer) {
    const message = `There is no code at ${checksumAddress(given)}. Check the address and the chain.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const needs = { storageLayout: true, sourceMaps: true };
  const own = await recognise(audit, layer.code, needs, task);
  const explored = own ? {} : await explore(audit, node, layer, needs, task);
  const build = own ?? explored.build;
  const place = checksumAddress(layer.address);
  if (!build) {
    const message = `The code at ${place} matches no contract that the project compiles, so its layout is not known. Add its source, or give its artifact. ${explored.note ?? ""}`;
    throw new CupelError("UNKNOWN_CONTRACT", message.trim());
  }
  const notes = [...build.notes, ...(explored.note ? [explored.note] : [])];
  if (compareCode(build.contract, layer.code) !== "exact") {
    notes.push(
      `The code at ${place} was compiled from other text than ${inert(build.contract.name)}'s, so variables that it never uses may differ.`,
    );
  }
  const label = `${inert(build.contract.id)} at ${place}`;
  return {
    label,
    layout: layoutOf(build),
    build,
    deployed: { node, address: layer.address },
    notes,
  };
}

async function artifactVersion(text: string, confinedTo: string | undefined): Promise<Version> {
  const [path, label] = [resolve(confinedTo ?? ".", text), inert(text)];
  if (confinedTo !== undefined && !isInside(confinedTo, realPath(path) ?? path)) {
    throw new CupelError(
      "PATH_TRAVERSAL",
      `${label} is outside the project. Give a file within it.`,
    );
  }
  const content = await readText(path);
  let artifact: { storageLayout?: unknown; storage?: unknown } | null;
  try {
    artifact = JSON.parse(content);
  } catch {
    throw new CupelError("READ_ERROR", `${label} is not JSON. Give a compiler's artifact.`);
  }
  const layout = parseLayout(
    artifact?.storage ? artifact : artifact?.storageLayout,
    `${label}: storageLayout`,
  );
  if (layout.storage.length > 0) return { label, layout, notes: [] };
  const message = `${label} lists no variables. If they are in ERC-7201 namespaces, which an artifact leaves out, give the contract's name.`;
  throw new CupelError("UNSUPPORTED", message);
}

function layoutOf({ contract }: Build): StorageLayout {
  if (contract.storageLayout) return contract.storageLayout;
  const message = `There is no storage layout for ${inert(contract.id)}: that needs its source, and solc 0.5.13 or later.`;
  throw new CupelError("UNSUPPORTED", message);
}

/** An open initializer of the version that is being left is no reason to stay on it. */
async function checkInitializers(
  audit: Audit,
  { build, deployed }: Version,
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
  for (const { signature, state } of await tryInitializers(
    node,
    address,
    build.contract.abi,
    marked,
    task,
  )) {
    const message = `Anyone can still initialise ${place}, with ${signature}. Call _disableInitializers() in its constructor.`;
    if (state === "open" && isNext)
      findings.push({ kind: "initializable", variable: signature, message });
    else if (state === "open") notes.push(message);
    else if (state === "closed") notes.push(`${signature} is locked on ${place}.`);
    else
      unchecked.push(
        `Whether anyone can call ${signature} on ${place}: it reverts for made-up arguments.`,
      );
  }
}
