import { buildArtifact } from "../../cheatcodes/artifacts.js";
import { CupelError } from "../../primitives/errors.js";
import type { Task } from "../../primitives/task.js";
import type { Project } from "../../project/project.js";
import type { Build } from "../../project/types.js";
import { NEEDS } from "./find-target.js";
import { type BuildRequest, getArtifactKey, type Target } from "./target.js";

export type FindBuild = (request: BuildRequest) => Promise<Build | undefined>;

/** Answers workers that meet a contract which the harness does not import, and adds it to the target. */
export function createBuildFinder(
  project: Project,
  target: Target,
  task: Task,
  onFound: (build: Build) => void,
): FindBuild {
  const asked = new Map<string, Promise<Build | undefined>>();
  const find = async (request: BuildRequest, key: string): Promise<Build | undefined> => {
    const build = await ("name" in request
      ? buildArtifact(request.name, target.build, project, task)
      : project.identify(request.code, NEEDS, task).catch(skipBroken));
    if (!build) return undefined;
    (target.lateArtifacts ?? target.artifacts)?.set(key, build);
    onFound(build);
    return build;
  };
  return (request) => {
    const key = getArtifactKey(request);
    if (!asked.has(key)) asked.set(key, find(request, key));
    return asked.get(key) as Promise<Build | undefined>;
  };
}

/** A part of the project that does not compile is no part of the campaign. */
function skipBroken(error: unknown): undefined {
  if (error instanceof CupelError && error.code !== "CANCELLED") return undefined;
  throw error;
}
