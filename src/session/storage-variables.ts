import type { Node } from "../chain/node.js";
import { type Address, checksumAddress } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { compareCode } from "../project/bytecode/match.js";
import { isInCode, listNamespaces, SlotUsage } from "../project/syntax/slot-usage.js";
import type { Build, StorageLayout } from "../project/types.js";
import type { StorageLocation } from "../storage-layout/layout.js";
import { locateVariable } from "../storage-layout/locate.js";
import { parsePath } from "../storage-layout/path.js";
import { PROXY_LAYOUT } from "../storage-layout/proxy-slots.js";
import { lookUpOnExplorers } from "./explorer-lookup.js";
import { buildNamed, type Code, recogniseCode, unlessUncompilable } from "./recognise-code.js";
import type { Session } from "./session.js";

/** The layouts that describe an address's storage, the implementation's before its proxy's. */
export type Layouts = { layouts: { contract: string; layout: StorageLayout }[]; notes: string[] };

export const PROXY_LAYOUTS: Layouts = {
  layouts: [{ contract: "EIP-1967", layout: PROXY_LAYOUT }],
  notes: [],
};

const NEEDS = { storageLayout: true };

/** The layout of the contract that the user named, else those of the code that runs there. */
export async function resolveLayouts(
  session: Session,
  target: { node?: Node; address: Address; codes: Code[]; contract?: string | undefined },
  task?: Task,
): Promise<Layouts> {
  const { node, codes, contract } = target;
  const place = checksumAddress(target.address);
  if (contract !== undefined) {
    const build = await versionDeployed(session, contract, codes, task);
    const notes = [
      ...doubtsAbout(build, codes, place),
      ...(await strayNamespaces(session, build, task)),
    ];
    return { layouts: [getLayout(build)], notes };
  }
  if (codes.length === 0) {
    const message = `There is no code at ${place} at this block, so it has no variables. Check the address and the chain.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }

  const builds: (Build | undefined)[] = [];
  const explorers: string[] = [];
  for (const layer of codes.toReversed()) {
    const own = await recogniseCode(session, layer.code, NEEDS, task);
    const explored = own || !node ? {} : await lookUpOnExplorers(session, node, layer, NEEDS, task);
    builds.push(own ?? explored.build);
    if (explored.note) explorers.push(explored.note);
  }
  const [innermost, ...proxies] = builds;
  if (!innermost) {
    const owner = checksumAddress((codes.at(-1) as Code).address);
    const message = `The code at ${owner}${owner === place ? "" : `, behind the proxy ${place},`} matches no contract that the project compiles, so its variables have no names. Give contract to say whose layout it has, or use a slot.`;
    throw new CupelError("UNKNOWN_CONTRACT", [message, ...explorers].join(" "));
  }
  const others = proxies.flatMap((build) =>
    build?.contract.storageLayout ? getLayout(build) : [],
  );
  const notes = [
    ...explorers,
    ...doubtsAbout(innermost, codes, place),
    ...(await strayNamespaces(session, innermost, task)),
  ];
  return { layouts: [getLayout(innermost), ...others], notes };
}

/** The named contract as it was deployed, if we saw that; its source may have been edited since. */
async function versionDeployed(
  session: Session,
  contract: string,
  codes: Code[],
  task?: Task,
): Promise<Build> {
  // Without the code there is nothing to compare, but a layout needs only the analysis to pass.
  const needs = { ...NEEDS, bytecode: true };
  const current =
    (await unlessUncompilable(() => buildNamed(session, contract, needs, task))) ??
    (await buildNamed(session, contract, NEEDS, task));
  const abiRegistry = await session.abiRegistry();
  const versions = codes.map(({ code }) => abiRegistry.findBuild(code, NEEDS));
  const deployed = versions.find((build) => build?.contract.id === current.contract.id);
  return deployed?.contract.storageLayout ? deployed : current;
}

/** A proxy's slots need no source, so the layouts are asked for only by other paths. */
export async function locateIn(
  layoutsThere: () => Promise<Layouts>,
  path: string,
): Promise<{ contract: string; location: StorageLocation }> {
  const { layouts } = parsePath(path).name === "eip1967" ? PROXY_LAYOUTS : await layoutsThere();
  let firstError: unknown;
  for (const { contract, layout } of layouts) {
    try {
      return { contract, location: locateVariable(layout, path) };
    } catch (error) {
      firstError ??= error;
      if ((error as CupelError).code !== "UNKNOWN_VARIABLE") break;
    }
  }
  throw firstError;
}

function getLayout({ contract }: Build): Layouts["layouts"][number] {
  const id = sanitize(contract.id);
  if (contract.storageLayout) return { contract: id, layout: contract.storageLayout };
  const message = `There is no storage layout for ${id}: that needs its source as it was deployed, and solc 0.5.13 or later. Use a slot.`;
  throw new CupelError("UNSUPPORTED", message);
}

/** A wrong layout gives wrong values that look right, so any doubt is stated. */
function doubtsAbout({ contract }: Build, codes: Code[], place: string): string[] {
  const name = sanitize(contract.name);
  if (codes.length === 0) return [`There is no code at ${place}.`];
  const likenesses = codes.map(({ code }) => compareCode(contract, code));
  if (likenesses.includes("exact")) {
    return contract.origin === "artifact"
      ? [`${name} was recognised by the project's artifacts, as found.`]
      : [];
  }
  return [
    likenesses.includes("metadata")
      ? `The code has ${name}'s instructions but was compiled from other text or under other file names, so its variables may differ.`
      : `The code at ${place} is not known to be ${name}'s. Its layout is used on your word.`,
  ];
}

/** Sources are compiled only for a namespace whose annotated slot the code does not hold. */
async function strayNamespaces(session: Session, build: Build, task?: Task): Promise<string[]> {
  const suspects = listNamespaces(build).filter((item) => !isInCode(build, item));
  if (suspects.length === 0) return [];
  const needs = { ...NEEDS, sourceMaps: true, fromSource: true };
  const sourced = build.sources
    ? build
    : await unlessUncompilable(async () =>
        (await session.project()).build(build.contract.id, needs, task),
      );
  if (!sourced?.sources) return [];
  const usage = new SlotUsage(sourced);
  return suspects
    .filter((item) => usage.findSign(item) === "none")
    .map(
      ({ label }) =>
        `${sanitize(label)} is taken to be where its @custom:storage-location says, but that slot was found in neither the code nor its constants. Its values may be elsewhere.`,
    );
}
