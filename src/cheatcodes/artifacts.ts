// The contracts that `getCode` and `getDeployedCode` name.

import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { listLibraries } from "../project/bytecode/link.js";
import type { Project } from "../project/project.js";
import type { Source } from "../project/sources/source.js";
import type { Build, Contract, Declaration } from "../project/types.js";

const TAKES_NAME = ["getCode", "getDeployedCode", "deployCode", "deployCodeTo"];

/** The name is `Name`, `File.sol`, `path/File.sol:Name` or `out/File.sol/Name.json`; a version may follow. */
export function findArtifact<Item extends Declaration>(
  items: Item[],
  text: string,
): Item | undefined {
  const plain = text.replace(/:\d+\.\d+\.\d+$/, "").replace(/^\.\//, "");
  const [, file, named] =
    /([^/]+\.sol)\/([^/.]+)[\d.]*\.json$/.exec(plain) ??
    /^(?:(.+\.sol):?)?(.*)$/s.exec(plain) ??
    [];
  const inFile = items.filter(({ path }) => !file || path === file || path.endsWith(`/${file}`));
  const name = named || /([^/]+)\.sol$/.exec(file ?? "")?.[1];
  const byName = inFile.filter((item) => item.name === name);
  const fitting = byName.length === 0 && !named ? inFile : byName;
  const exact = fitting.filter(({ path }) => path === file);
  const found = new Map((exact.length > 0 ? exact : fitting).map((item) => [item.id, item]));
  if (found.size <= 1) return found.values().next().value;
  const ids = sanitize([...found.keys()].join(", "));
  const message = `vm.getCode("${sanitize(text)}") could mean ${ids}. Name one as path/File.sol:Name.`;
  throw new CupelError("AMBIGUOUS_CONTRACT", message);
}

/** A contract, and the libraries to deploy before it, in order. */
export type Artifact = { contract: Contract; libraries: Contract[] };

export function toArtifact(build: Build): Artifact {
  return { contract: build.contract, libraries: listLibraries(build) };
}

/** A contract that the harness imports, else one of the project's, else a dependency's. */
export async function buildArtifact(
  name: string,
  harness: Build,
  project: Project,
  task: Task,
): Promise<Build | undefined> {
  const tree = await project.sources();
  const among = (sources: Source[]): Declaration | undefined => {
    const declared = sources.flatMap(({ name: path, text }) =>
      text.contracts.map(({ name, kind }) => ({ id: `${path}:${name}`, name, path, kind })),
    );
    return findArtifact(declared, name);
  };
  const found =
    findArtifact(harness.contracts, name) ??
    among(await tree.own(project.root)) ??
    among(await tree.installed());
  return found && project.build(found.id, { bytecode: true, sourceMaps: true }, task);
}

/** What the harness names in a literal is built first, so that a campaign knows it if a call creates it. */
export async function artifactsNamedIn(
  harness: Build,
  project: Project,
  task: Task,
): Promise<Map<string, Build>> {
  const calls = Object.values(harness.sources ?? {})
    .flatMap(({ index }) => index.definitions)
    .flatMap(({ calls = [] }) => calls.filter(({ name }) => TAKES_NAME.includes(name)));
  const names = new Set(calls.flatMap(({ text }) => text ?? []));
  const builds = new Map<string, Build>();
  for (const name of names) {
    // One that cannot be built matters only if it is asked for, and is refused then.
    const build = await buildArtifact(name, harness, project, task).catch((error) => {
      if (!(error instanceof CupelError) || error.code === "CANCELLED") throw error;
    });
    if (build) builds.set(name, build);
  }
  return builds;
}
