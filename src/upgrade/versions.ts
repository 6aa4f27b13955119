import { resolve } from "node:path";
import { listFunctions } from "../abi/functions.js";
import { parseAddress } from "../abi/values.js";
import { delegateIn } from "../chain/delegation.js";
import type { Node } from "../chain/node.js";
import { targetInCode } from "../chain/proxy.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Build, StorageLayout } from "../project/types.js";
import { lookUpOnExplorers } from "../session/explorer-lookup.js";
import { pathInProject } from "../session/in-project.js";
import { type Code, codeAt, unlessUncompilable } from "../session/recognise-code.js";
import type { Session } from "../session/session.js";
import { readText } from "../store/text-file.js";
import { parseLayout } from "../verify/artifact.js";
import { compareBuild } from "../verify/code/check-build.js";
import { compiled, compiledFrom } from "../verify/compiled.js";
import { writesState } from "./initializers.js";
import { describeProxy, type LiveProxy } from "./upgrade-simulation.js";

/** One side of an upgrade. */
export type Version = {
  label: string;
  layout: StorageLayout;
  /** An artifact has none. */
  build?: Build;
  /** Whether the source is an explorer's, so that the project's file of that name is another. */
  isExplored?: boolean;
  /** `address` is the implementation's, if a proxy was given. */
  deployed?: { node: Node; address: Address; code: Hex; proxy: LiveProxy | undefined };
  notes: string[];
};

export async function deployedVersion(
  session: Session,
  node: Node,
  text: string,
  task: Task,
): Promise<Version> {
  const given = parseAddress(text, "An address");
  const layers = await codeAt(node, given, "latest", task);
  const [outermost, layer] = [layers[0], layers.at(-1)];
  if (!outermost || !layer) {
    const message = `There is no code at ${checksumAddress(given)}. Check the address and the chain.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const needs = { storageLayout: true, sourceMaps: true };
  const own = await compiledFrom(session, layer, task, needs);
  const explored = own ? {} : await lookUpOnExplorers(session, node, layer, needs, task);
  const build = own ?? explored.build;
  const place = checksumAddress(layer.address);
  if (!build) {
    const message = `The code at ${place} matches no contract that the project compiles, so its layout is not known. Add its source, or give its artifact. ${explored.note ?? ""}`;
    throw new CupelError("UNKNOWN_CONTRACT", message.trim());
  }
  const notes = [
    ...build.notes,
    ...(explored.note ? [explored.note] : []),
    ...notesOnKind(outermost, layers.length, build),
  ];
  if (compareBuild(build, layer).match !== "exact") {
    notes.push(
      `The code at ${place} was compiled from other text than ${sanitize(build.contract.name)}'s, so variables that it never uses may differ.`,
    );
  }
  const label = `${sanitize(build.contract.id)} at ${place}`;
  const isProxy = layer.address !== given;
  const proxy = isProxy ? await describeProxy(node, given, layer.address, task) : undefined;
  return {
    label,
    layout: getLayout(build),
    build,
    isExplored: !own,
    deployed: { node, ...layer, proxy },
    notes,
  };
}

/** A clone and a beacon are easily given in place of the proxy that is to be upgraded. */
function notesOnKind({ address, code }: Code, layers: number, { contract }: Build): string[] {
  const place = checksumAddress(address);
  if (layers === 2 && targetInCode(code) && !delegateIn(code))
    return [`${place} is a clone. Its implementation is part of its code, and cannot be changed.`];
  const names = listFunctions(contract.abi).map(({ name }) => name);
  const isBeacon = layers === 1 && names.includes("implementation") && names.includes("upgradeTo");
  return isBeacon
    ? [`${place} looks like a beacon, and its own layout is compared. Give one of its proxies.`]
    : [];
}

/** Code and sources take longer to compile, so they are left out where nothing needs them. */
export async function namedVersion(
  session: Session,
  name: string,
  needsSources: boolean,
  task: Task,
): Promise<Version> {
  const project = await session.project();
  const needs = { storageLayout: true, fromSource: true };
  const whole = (): Promise<Build> => compiled(session, name, task, { sourceMaps: true });
  let build = await (needsSources ? whole() : project.build(name, needs, task));
  const layout = getLayout(build);
  const hasMoreToCheck =
    build.contract.abi.some(writesState) || layout.storage.some(({ namespace }) => namespace);
  if (!needsSources && hasMoreToCheck) build = (await unlessUncompilable(whole)) ?? build;
  return { label: sanitize(build.contract.id), layout, build, notes: build.notes };
}

export async function artifactVersion(
  text: string,
  confinedTo: string | undefined,
): Promise<Version> {
  const label = sanitize(text);
  const path = confinedTo === undefined ? resolve(text) : pathInProject(confinedTo, text);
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
  if (layout.storage.length > 0 && !content.includes("erc7201:"))
    return { label, layout, notes: [] };
  const message = `${label} lists no variables, or not those of its ERC-7201 namespaces, which an artifact leaves out. Give the contract's name.`;
  throw new CupelError("UNSUPPORTED", message);
}

function getLayout({ contract }: Build): StorageLayout {
  if (contract.storageLayout) return contract.storageLayout;
  const message = `There is no storage layout for ${sanitize(contract.id)}: that needs its source, and solc 0.5.13 or later.`;
  throw new CupelError("UNSUPPORTED", message);
}
