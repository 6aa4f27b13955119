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
  return build && compareBuild(build, deployed).match !== "none" ? build : undefined;
}
