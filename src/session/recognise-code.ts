import type { Abi } from "viem";
import { meets } from "../abi/known-builds.js";
import { type BlockId, blockParameter } from "../chain/blocks.js";
import type { Node } from "../chain/node.js";
import { fetchImplementation } from "../chain/proxy.js";
import type { Address, Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import type { Task } from "../primitives/task.js";
import { compareCode } from "../project/bytecode/match.js";
import type { Build, Needs } from "../project/types.js";
import { type ExplorerResult, lookUpOnExplorers } from "./explorer-lookup.js";
import type { Session } from "./session.js";

/** Code that runs on an address's storage, and where that code is. */
export type Code = { address: Address; code: Hex };
/** `verified` and `note` are there when the code is not the project's and an explorer was asked. */
export type Layer = Code & Omit<ExplorerResult, "build"> & { build: Build | undefined };

const MAX_LAYERS = 5;

/** The code at an address, then that of each implementation behind it. None if it has no code. */
export async function layersAt(
  session: Session,
  node: Node,
  address: Address,
  options: { needs?: Needs; block?: BlockId | undefined },
  task?: Task,
): Promise<Layer[]> {
  const layers: Layer[] = [];
  for (const layer of await codeAt(node, address, options.block, task)) {
    const build = await recogniseCode(session, layer.code, options.needs, task);
    const explored = build
      ? {}
      : await lookUpOnExplorers(session, node, layer, options.needs ?? {}, task);
    layers.push({ ...layer, build, ...explored });
  }
  return layers;
}

/** As `layersAt`, without looking for builds. */
export async function codeAt(
  node: Node,
  address: Address,
  block: BlockId = "latest",
  task?: Task,
): Promise<Code[]> {
  const layers: Code[] = [];
  let next: Address | undefined = address;
  while (next && layers.length < MAX_LAYERS && !layers.some((layer) => layer.address === next)) {
    const code = await node.bytes("eth_getCode", [next, blockParameter(block)], task);
    if (code === "0x") break;
    layers.push({ address: next, code });
    next = await fetchImplementation(node, next, block, task, address);
  }
  return layers;
}

/**
 * The build of deployed code: one met before, else the project's. It lacks what `needs` asks for
 * only if the project cannot give that. A project that does not compile recognises nothing.
 */
export async function recogniseCode(
  session: Session,
  code: Hex,
  needs: Needs = {},
  task?: Task,
): Promise<Build | undefined> {
  if (code === "0x") return undefined;
  const abiRegistry = await session.abiRegistry();
  const known = abiRegistry.findBuild(code, needs);
  if (known && meets(known, needs) && compareCode(known.contract, code) === "exact") return known;
  const found = await unlessUncompilable(async () =>
    (await session.project()).identify(code, needs, task),
  );
  if (found) abiRegistry.learn(found);
  return abiRegistry.findBuild(code, needs) ?? found;
}

/** The build of a contract that the user named. */
export async function buildNamed(
  session: Session,
  contract: string,
  needs: Needs,
  task?: Task,
): Promise<Build> {
  const build = await (await session.project()).build(contract, needs, task);
  (await session.abiRegistry()).learn(build);
  return build;
}

/** Learns every function, error and event of the project, for data that nothing else explains. */
export async function learnProject(session: Session, task?: Task): Promise<void> {
  const abi = await unlessUncompilable(async () => (await session.project()).allDeclarations(task));
  if (abi) (await session.abiRegistry()).learnAbi(abi);
}

/** What can be called at, or come out of, an address. A proxy's own functions come first. */
export function getCallableAbi(layers: Layer[]): Abi {
  return layers.flatMap(({ build, verified }) => build?.contract.abi ?? verified?.abi ?? []);
}

/** Sources only add names to what a chain says, so a read goes on without them. */
export async function unlessUncompilable<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof CupelError && error.code !== "CANCELLED") return undefined;
    throw error;
  }
}
