// What the thread that runs a suite asks of the project and of nodes.

import { buildArtifact, getCode } from "../cheatcodes/artifacts.js";
import type { Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Project } from "../project/project.js";
import type { Build } from "../project/types.js";
import type { StateRequest } from "../state/state-request.js";
import type { Forks } from "./forks.js";

export type HostRequest =
  | { about: "state"; fork: number; request: StateRequest }
  | { about: "fork"; endpoint: string; block: bigint | undefined }
  | { about: "code"; name: string; kind: "creation" | "runtime" };

/** `builds` has the suite's own, and gains those whose code it asks for. */
export type SuiteHost = { project: Project; forks: Forks; builds: Build[] };

async function findCode(
  { project, builds }: SuiteHost,
  { name, kind }: Extract<HostRequest, { about: "code" }>,
  task: Task,
): Promise<Hex> {
  const other = await buildArtifact(name, builds[0] as Build, project, task);
  if (!other) {
    const message = `vm.getCode("${sanitize(name)}") names no contract of the project. Write it as File.sol:Name.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  builds.push(other);
  return getCode(other.contract, kind);
}

export function answerSuite(host: SuiteHost, request: HostRequest, task: Task): Promise<unknown> {
  switch (request.about) {
    case "state":
      return host.forks.answer(request.fork, request.request);
    case "fork":
      return host.forks.named(request.endpoint, request.block);
    case "code":
      return findCode(host, request, task);
  }
}
