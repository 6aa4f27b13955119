import { lstatSync } from "node:fs";
import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Build } from "../../project/types.js";
import type { ScaffoldAction } from "../../schemas/verify/scaffold.js";
import { pathInProject } from "../../session/in-project.js";
import type { Session } from "../../session/session.js";
import { NO_LAYOUT } from "../../storage-layout/proxy-slots.js";
import { writeAtomically } from "../../store/atomic.js";
import { chainName } from "../../verify/assay/chain-names.js";
import { compareBuild } from "../../verify/code/check-build.js";
import { findCreation } from "../../verify/code/creation.js";
import {
  type Dependency,
  describeDependency,
  findDependencies,
  listLinkedLibraries,
} from "../../verify/code/dependencies.js";
import type { Layers, Site } from "../../verify/code/proxy.js";
import { compiledAs, compiledFrom } from "../../verify/compiled.js";
import { dump } from "../../verify/dump.js";
import type { ProvedAccount } from "../../verify/proof/proved-block.js";
import { HistoryReplay } from "../../verify/replay.js";
import { type Sourced, scaffold } from "../../verify/scaffold/scaffold.js";
import { slotConstants } from "../../verify/slot-constants.js";
import { toVerifyOptions } from "./dump-storage.js";

/** Where a model chooses the path, it must be a TypeScript file inside the project. */
export const scaffoldInProject: ScaffoldAction = async (session, input, task) => {
  if (input.output === undefined) return runScaffold(session, input, task);
  const { root } = await session.project();
  const path = pathInProject(root, input.output);
  if (!/\.m?ts$/.test(path)) throw new CupelError("INVALID_ARGUMENT", "output must end in .ts.");
  return runScaffold(session, { ...input, output: path }, task);
};

export const runScaffold: ScaffoldAction = async (session, input, task) => {
  const address = parseAddress(input.address, "address");
  const place = { address, block: parseBlock(input.blockNumber, "blockNumber") };
  // A file that is there may have been reviewed, and this one would verify whatever has changed.
  if (input.output !== undefined && lstatSync(input.output, { throwIfNoEntry: false })) {
    const message = `${sanitize(input.output)} exists, and may have been reviewed. Delete it, or choose another name.`;
    throw new CupelError("WRITE_ERROR", message);
  }
  const setting = await toVerifyOptions(session, input.rpc, task);
  let build!: Build;
  const result = await dump(setting, place, async ({ target }) => {
    const found = await (input.contract === undefined
      ? compiledFrom(session, target, task)
      : compiledAs(session, input.contract, target, task));
    if (!found) {
      const message = `The code at ${checksumAddress(target.address)} matches no contract that the project compiles. If it is a dependency's that nothing imports, name it as the contract. Otherwise check the project, and its compiler settings.`;
      throw new CupelError("UNKNOWN_CONTRACT", message);
    }
    build = found;
    return build.contract.storageLayout ?? NO_LAYOUT;
  });
  const { block, hops, inconclusive } = result;
  if (inconclusive) throw inconclusive;

  const { contract } = build;
  const replay = new HistoryReplay(block, setting.engines);
  const creation = await findCreation(block, replay, address).catch((error) => {
    if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
    return undefined;
  });
  const proxies: (Build | undefined)[] = [];
  for (const { proxy } of hops) proxies.push(await compiledFrom(session, proxy, task));
  const site = { block, replay, account: result.account };
  const dependencies = await sourcedDependencies(session, site, result, [...proxies, build]);
  const source = scaffold({
    dump: result,
    chain: await chainName(await setting.node.chainId(task)),
    build,
    layout: contract.storageLayout ?? NO_LAYOUT,
    proxies,
    dependencies,
    creation,
    constants: await slotConstants(session, contract.id, result.holdings, task),
  });
  if (input.output !== undefined) await writeAtomically(input.output, source);
  const missing = source.includes("defineCreationBytecodeLayout(artifact")
    ? []
    : ["The init code is left out: no creation was found whose code is the project's."];
  for (const { dependency, build, differs } of dependencies) {
    const code = describeDependency(dependency);
    if (differs) missing.push(`${code} is not that library's, so the file does not verify.`);
    else if (!build)
      missing.push(`${code}: the project has no source for it, so the file's check is partial.`);
  }
  if (block.unanchored)
    missing.push(
      "The block's hash cannot be recomputed, so the file does not verify as it stands. See trustHeader in it.",
    );
  return {
    source,
    ...(input.output !== undefined && { file: input.output }),
    contract: sanitize(contract.id),
    blockNumber: `${block.header.number}`,
    slots: result.words.size,
    notes: [...build.notes, ...result.notes, ...missing, ...block.unchecked],
  };
};

/** `linker` is the build that links it, if it is a library. */
type Wanted = { dependency: Dependency; linker?: Build | undefined };

/** `builds` are those of the layers, outermost first. */
async function sourcedDependencies(
  session: Session,
  site: Site,
  layers: Layers,
  builds: (Build | undefined)[],
): Promise<Sourced[]> {
  const linkedBy = (build: Build | undefined, { code }: ProvedAccount): Wanted[] => {
    const libraries = build ? listLinkedLibraries(build.contract, code) : [];
    return libraries.map((dependency) => ({ dependency, linker: build }));
  };
  const accounts = [...layers.hops.map(({ proxy }) => proxy), layers.target];
  const linked = accounts.flatMap((account, i) => linkedBy(builds[i], account));
  const others = (await findDependencies(site, layers)).filter(
    ({ address }) => !linked.some(({ dependency }) => dependency.address === address),
  );
  const waiting: Wanted[] = [...linked, ...others.map((dependency) => ({ dependency }))];
  const found = new Map<string, Sourced>();
  for (const { dependency, linker } of waiting) {
    const id = dependency.role === "library" ? dependency.id : undefined;
    const key = `${dependency.address} ${id}`;
    if (found.has(key)) continue;
    const deployed = await site.block.account(dependency.address);
    // A library must be the one that the source links, whatever other source its code may have.
    const library = linker?.contracts.find((contract) => contract.id === id);
    const build = linker
      ? library && { ...linker, contract: library }
      : await compiledFrom(session, deployed, site.block.task);
    const differs = build !== undefined && compareBuild(build, deployed).match === "none";
    found.set(key, { dependency, deployed, build, differs });
    if (!differs) waiting.push(...linkedBy(build, deployed));
  }
  return [...found.values()];
}
