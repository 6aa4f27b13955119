import { CupelError } from "../primitives/errors.js";
import type { Builder } from "./build/builder.js";
import type { ProjectConfig } from "./config/types.js";

/** What a project needs in order to build, as far as that is known without a compile. */
export type Readiness = {
  kind: ProjectConfig["kind"];
  sources: number;
  /** The folder or file whose sources are counted. */
  opened: string;
  /** The solc versions that its sources would be compiled with, and that are not installed. */
  missingVersions: string[];
  /** Why some sources cannot be compiled: an import that leads nowhere, pragmas that no solc fits. */
  obstacles: { cause: string; paths: string[] }[];
  notes: string[];
};

export async function checkReadiness(builder: Builder): Promise<Readiness> {
  const { tree, compiler, work } = builder;
  const own = await tree.own();
  const versions = new Set<string>();
  const obstacles = new Map<string, string[]>();
  for (const source of own) {
    try {
      versions.add((await builder.jobFor(source, await tree.closure([source]))).version);
    } catch (error) {
      if (!(error instanceof CupelError)) throw error;
      obstacles.set(error.message, [...(obstacles.get(error.message) ?? []), source.name]);
    }
  }
  const installed = await compiler.installedVersions();
  return {
    kind: tree.config.kind,
    sources: own.length,
    opened: tree.place.opened,
    missingVersions: [...versions].filter((version) => !installed.includes(version)),
    obstacles: [...obstacles].map(([cause, paths]) => ({ cause, paths })),
    notes: [...new Set([...tree.config.notes, ...tree.omissions(), ...work.notes])],
  };
}
