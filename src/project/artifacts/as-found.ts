import { isDeepStrictEqual } from "node:util";
import { renumberSources } from "../bytecode/source-map.js";
import type { Restricted } from "../config/restrictions.js";
import type { Closure } from "../sources/source-tree.js";
import { NAMESPACE_TAG } from "../syntax/namespaces.js";
import type { Bytecode, Contract, Declaration, Needs, StorageLayout } from "../types.js";
import type { Artifact } from "./artifact.js";
import type { Artifacts } from "./artifacts.js";

/**
 * The contracts of a closure from current artifacts, and whether a deployable one has none.
 * Undefined unless the targets and their libraries are there with all that is needed.
 */
export async function contractsAsFound(
  artifacts: Artifacts,
  closure: Closure,
  { targets, needs, restricted }: { targets: string[]; needs: Needs; restricted: Restricted },
): Promise<{ contracts: Contract[]; lacksCode: boolean } | undefined> {
  const declared = closure.sources
    .flatMap((source) => source.text.contracts.map((contract) => ({ source, ...contract })))
    .map((contract) => ({ ...contract, id: `${contract.source.name}:${contract.name}` }))
    .sort((a, b) => Number(targets.includes(b.id)) - Number(targets.includes(a.id)));
  const contracts: Contract[] = [];
  let lacksCode = false;
  for (const { source, id, name, kind } of declared) {
    const artifact = await artifacts.current(source, name, closure, restricted);
    const declaration = { id, name, kind, path: source.name };
    // `forge script` leaves artifacts that hold the addresses of libraries on some other chain.
    const isLinkedAsStated =
      artifact && isDeepStrictEqual(artifact.libraries, restricted.settings.libraries ?? {});
    const contract = isLinkedAsStated && (await toContract(declaration, artifact, closure, needs));
    if (contract) contracts.push(contract);
    else if (targets.includes(id)) return undefined;
    else lacksCode ||= kind === "contract";
  }
  const libraries = contracts.flatMap(({ creation }) => Object.keys(creation.links));
  const canLink = libraries.every((library) => contracts.some(({ id }) => id === library));
  return targets.length > 0 && canLink ? { contracts, lacksCode } : undefined;
}

async function toContract(
  declaration: Declaration,
  artifact: Artifact,
  closure: Closure,
  needs: Needs,
): Promise<Contract | undefined> {
  const { abi, creation, runtime, settings } = artifact;
  const hasCode = creation.object !== "0x";
  const needsMaps = Boolean(needs.sourceMaps) && hasCode;
  const names = needsMaps ? await artifact.sourceNames() : undefined;
  if (needsMaps && !(names && creation.sourceMap)) return undefined;
  if (declaration.kind === "contract" && !hasCode) return undefined;
  const order = closure.sources.map(({ name }) => name);
  const mapped = (code: Bytecode): Bytecode =>
    names ? renumberSources(code, names, order) : { ...code, sourceMap: undefined };
  return {
    ...declaration,
    abi,
    creation: mapped(creation),
    runtime: mapped(runtime),
    storageLayout: completeLayout(artifact, closure),
    compiler: { version: settings.version ?? "", evmVersion: settings.evmVersion },
    origin: "artifact",
  };
}

/** A layout with enums, value types or namespaces is not complete without the AST. */
function completeLayout({ storageLayout }: Artifact, closure: Closure): StorageLayout | undefined {
  if (closure.sources.some(({ text }) => text.content.includes(NAMESPACE_TAG))) return undefined;
  if (!Array.isArray(storageLayout?.storage)) return undefined;
  const types = storageLayout.types ?? {};
  const isPartial = Object.keys(types).some((key) => /^t_(enum|userDefinedValueType)/.test(key));
  return isPartial ? undefined : { storage: storageLayout.storage, types };
}
