import satisfies from "semver/functions/satisfies.js";
import { agrees, overlay } from "../compiler/settings.js";
import type { Restricted } from "../config/restrictions.js";
import type { CompilerSettings, ProjectConfig } from "../config/types.js";
import type { Source } from "../sources/source.js";
import type { Closure } from "../sources/source-tree.js";
import { type Artifact, isWellFormed, type JsonFiles } from "./artifact.js";
import { findFoundryArtifacts } from "./foundry.js";
import { findHardhatArtifacts } from "./hardhat.js";

/** What the project's own tools have built, as one request sees it. */
export class Artifacts {
  readonly #files: JsonFiles;
  readonly #config: ProjectConfig;

  constructor(config: ProjectConfig, files: JsonFiles) {
    this.#config = config;
    this.#files = files;
  }

  /** The artifact that today's sources and configuration would give again, if there is one. */
  async current(
    source: Source,
    name: string,
    closure: Closure,
    restricted?: Restricted,
  ): Promise<Artifact | undefined> {
    const { settings: stated = this.#config.settings, versions = [] } = restricted ?? {};
    return (await this.#all(source, name, closure)).find(({ isFresh, settings }) => {
      const { version = "" } = settings;
      return (
        isFresh &&
        agrees(overlay(this.#config.settingsByVersion[version], stated), settings) &&
        this.#isListed(settings) &&
        versions.every(({ range }) => satisfies(version, range))
      );
    });
  }

  /** The settings that a source was last built with, even if it has changed since. */
  async lastSettings(source: Source, closure: Closure): Promise<CompilerSettings | undefined> {
    for (const { name } of source.text.contracts) {
      const all = await this.#all(source, name, closure);
      const artifact = all.find(({ isFresh }) => isFresh) ?? all[0];
      if (!artifact) continue;
      const { settings } = artifact;
      return this.#isListed(settings) ? settings : { ...settings, version: undefined };
    }
    return undefined;
  }

  #isListed({ version = "" }: CompilerSettings): boolean {
    return this.#config.versions.length === 0 || this.#config.versions.includes(version);
  }

  async #all(source: Source, name: string, closure: Closure): Promise<Artifact[]> {
    const found: Artifact[] = [];
    for (const { format, folder } of source.file ? this.#config.artifacts : []) {
      const find = format === "foundry" ? findFoundryArtifacts : findHardhatArtifacts;
      try {
        const artifacts = await find({ folder, files: this.#files }, source, name, closure);
        found.push(...artifacts.filter(isWellFormed));
      } catch {
        // An artifact of another shape is as good as none: we compile.
      }
    }
    return found;
  }
}
