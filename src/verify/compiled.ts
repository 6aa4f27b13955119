import type { Task } from "../primitives/task.js";
import type { Build, Needs } from "../project/types.js";
import { type Code, recogniseCode, unlessUncompilable } from "../session/recognise-code.js";
import type { Session } from "../session/session.js";
import { compareBuild } from "./code/check-build.js";

/** A repository's artifacts can lie, so what is verified is compiled here. */
export async function compiled(
  session: Session,
  contract: string,
  task: Task,
  more: Needs = {},
): Promise<Build> {
  const needs = { ...more, bytecode: true, storageLayout: true, fromSource: true };
  return (await session.project()).build(contract, needs, task);
}

/** The project's contract that some code is, by a compile of its source. */
export async function compiledFrom(
  session: Session,
  deployed: Code,
  task: Task,
  more: Needs = {},
): Promise<Build | undefined> {
  const id = (await recogniseCode(session, deployed.code, {}, task))?.contract.id;
  if (id === undefined) return undefined;
  const build = await unlessUncompilable(() => compiled(session, id, task, more));
  return build && findMatchingBuild(session, build, [deployed], task, more);
}

/** A named contract, under the build profile that gives some deployed code if there is one. */
export async function compiledAs(
  session: Session,
  contract: string,
  deployed: Code,
  task: Task,
): Promise<Build> {
  const build = await compiled(session, contract, task);
  return (await findMatchingBuild(session, build, [deployed], task)) ?? build;
}

/** The build, if one of the codes is it. Or else the contract under a profile for which that holds. */
export async function findMatchingBuild(
  session: Session,
  build: Build,
  codes: Code[],
  task: Task,
  more: Needs = {},
): Promise<Build | undefined> {
  const matches = (one: Build): boolean =>
    codes.some((code) => compareBuild(one, code).match !== "none");
  if (matches(build)) return build;
  for (const profile of await (await session.project()).listProfiles()) {
    const other = await unlessUncompilable(() =>
      compiled(session, build.contract.id, task, { ...more, profile }),
    );
    if (other && matches(other)) return { ...other, profile };
  }
  return undefined;
}
