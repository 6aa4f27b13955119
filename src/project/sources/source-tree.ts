import { resolve } from "node:path";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { sanitize } from "../../primitives/sanitize.js";
import { count } from "../../primitives/wording.js";
import { type Glob, parseGlob } from "../config/glob.js";
import { createRestrictor, type Restricted } from "../config/restrictions.js";
import type { ProjectConfig } from "../config/types.js";
import { ImportResolver } from "./import-resolver.js";
import type { ProjectLocation } from "./location.js";
import {
  getPackageFolder,
  isInPackage,
  isInside,
  type Missed,
  portable,
  realPath,
  solidityFilesUnder,
  type Unread,
} from "./paths.js";
import { importedName, isRelativeImport, type Remapping, remap } from "./remappings.js";
import type { Source } from "./source.js";
import type { SourceFiles } from "./source-files.js";

const MAX_CLOSURE_FILES = 5000;
const MAX_OMISSIONS = 5;
/** The Foundry test of a finding, in a corpus that lies within the project. */
const EXPORTED_TEST = /[\\/]reproducers[\\/]\d+\.\w+\.\w+\.t\.sol$/;

/** Some sources with all that they import, sorted by name, and the remappings that join them. */
export type Closure = {
  sources: Source[];
  remappings: Remapping[];
  /** By a source's name, the name that each of its imports leads to. */
  imports: Map<string, string[]>;
};

/** A project's sources as one request sees them. */
export class SourceTree {
  readonly place: ProjectLocation;
  readonly config: ProjectConfig;
  /** The settings and solc versions that the project states for a file with these imports. */
  readonly restrict: (sources: Source[]) => Restricted;
  readonly #skip: Glob[];
  readonly #files: SourceFiles;
  readonly #resolver: ImportResolver;
  readonly #unread = new Map<string, Unread>();
  readonly #vyperFiles = new Set<string>();
  /** A listing of all contracts walks the imports of every source, and would go to the disk for each step. */
  readonly #followed = new Map<string, Promise<string>>();
  readonly #names = new Map<string, string>();
  readonly #texts = new Map<string, Promise<Source["text"]>>();

  constructor(place: ProjectLocation, config: ProjectConfig, files: SourceFiles) {
    this.place = place;
    this.config = config;
    this.restrict = createRestrictor(config.restrictions, config.settings, place.root);
    this.#skip = config.skip.map((pattern) => parseGlob(pattern, "skip", place.root));
    this.#files = files;
    this.#resolver = new ImportResolver(place, config, files);
  }

  /** The sources that were opened: without dependencies, what `skip` names and what cannot be read. */
  own(opened = this.place.opened): Promise<Source[]> {
    return this.#list(opened, (path) =>
      this.#skip.some((matches) => matches(portable(this.place.root, path))),
    );
  }

  /** As `own`, for reading and naming: a project's `skip` must not hide a file from its auditor. */
  ownWithSkipped(): Promise<Source[]> {
    return this.#list(this.place.opened, () => false);
  }

  #list(opened: string, isSkipped: (file: string) => boolean): Promise<Source[]> {
    const isFile = this.place.isFile && opened === this.place.opened;
    const { libraryFolders, outputFolders, sourceFolder } = this.config;
    const skipped = [...libraryFolders, ...outputFolders].filter((f) => !isInside(f, sourceFolder));
    const missed = (path: string, kind: Missed): void => {
      if (kind === "vyper") {
        if (!isSkipped(path)) this.#vyperFiles.add(path);
        return;
      }
      const why =
        kind === "link" ? "is a link to a folder, which is not followed" : "cannot be read";
      const message = `${sanitize(portable(this.place.root, path) || path)} ${why}.`;
      this.#unread.set(path, { path, kind, message });
    };
    const files = isFile
      ? [opened]
      : solidityFilesUnder(opened, (f) => skipped.includes(f), missed);
    return this.#readAll(
      files.filter((file) => isFile || !(EXPORTED_TEST.test(file) || isSkipped(file))),
    );
  }

  /** The sources that were opened and all that they import, sorted by name. */
  async used(): Promise<Source[]> {
    return (await this.closure(await this.own(), { lenient: true })).sources;
  }

  /** What the listings so far could not look into. */
  unread(): Unread[] {
    return [...this.#unread.values()];
  }

  /** The Vyper files that the listings so far have passed. They are never compiled. */
  vyperFiles(): string[] {
    return [...this.#vyperFiles];
  }

  /** A note for each file or folder that a listing so far could not read. */
  omissions(): string[] {
    const failures = this.unread().filter(({ kind }) => kind !== "link");
    const all = failures.map(({ message }) => `Left out: ${message}`);
    if (all.length <= MAX_OMISSIONS) return all;
    const more = count(all.length - MAX_OMISSIONS, "more file");
    return [...all.slice(0, MAX_OMISSIONS), `Left out ${more}.`];
  }

  /** The sources in library folders and in the packages that the project uses, imported or not. */
  async installed(): Promise<Source[]> {
    const folders = this.config.libraryFolders.filter(
      (folder) => !folder.endsWith("node_modules") && isInside(this.place.reach, folder),
    );
    const files = folders.flatMap((folder) => solidityFilesUnder(folder, () => false));
    return [...(await this.#readAll(files)), ...(await this.#inUsedPackages())];
  }

  /** Each is named like its imported neighbours. */
  async #inUsedPackages(): Promise<Source[]> {
    const sources = await this.used();
    const prefixes = new Map<string, string>();
    for (const { name, file = "" } of sources) {
      const folder = isInPackage(this.place.root, file) ? getPackageFolder(file) : undefined;
      const rest = folder && portable(folder, file);
      if (rest && name.endsWith(rest)) prefixes.set(folder, name.slice(0, -rest.length));
    }
    const found: Source[] = [];
    for (const [folder, prefix] of prefixes) {
      for (const file of solidityFilesUnder(folder, () => false)) {
        if (realPath(file) !== file || !this.#files.mayRead(file)) continue;
        await this.#read(prefix + portable(folder, file), file).then(
          (source) => found.push(source),
          (error) => this.#omit(file, error),
        );
      }
    }
    return found;
  }

  /** The source that an import of this name from the root would get, if there is one. */
  async find(name: string): Promise<Source | undefined> {
    const remapped = remap(this.config.remappings, "", name);
    const isPath = realPath(resolve(this.place.root, name)) !== undefined;
    for (const candidate of new Set(isPath ? [name, remapped] : [remapped, name])) {
      const file = this.#resolver.search(candidate);
      if (!file || !this.#files.mayRead(file)) continue;
      if (isInPackage(this.place.root, file)) return this.#ofPackage(candidate, file);
      return this.#read(this.#resolver.getName(candidate, file), file);
    }
    return undefined;
  }

  /** How a file in the `test` folder imports a source outside the root, where its name would not do. */
  getImport({ name, file }: Source): string | undefined {
    const { root } = this.place;
    const { remappings } = this.config;
    if (!file || isInside(root, file)) return undefined;
    if (!isRelativeImport(name) && this.#resolver.search(name) === file) return undefined;
    const remapped = remappings
      .filter(({ target }) => name.startsWith(target))
      .map(({ prefix, target }) => prefix + name.slice(target.length))
      .find((path) => !isRelativeImport(path) && remap(remappings, "test/", path) === name);
    return remapped ?? `../${portable(root, file)}`;
  }

  /** A source's name enters the metadata hash, so it must not depend on how it was asked for. */
  async #ofPackage(asked: string, file: string): Promise<Source> {
    const sources = await this.used();
    const imported = sources.find((source) => source.file === file);
    return imported ?? this.#read(this.#resolver.nameInPackage(asked, file), file);
  }

  /** A lenient walk passes over imports that cannot be followed. */
  async closure(entries: Source[], { lenient = false } = {}): Promise<Closure> {
    const byName = new Map(entries.map((source) => [source.name, source]));
    const byFile = new Map(entries.map((source) => [source.file, source]));
    const remappings = [...this.config.remappings];
    const imports = new Map<string, string[]>();
    for (const importer of byName.values()) {
      const imported: string[] = [];
      imports.set(importer.name, imported);
      for (const statement of importer.text.imports) {
        try {
          const prefix = importedName(importer.name, statement.path);
          const expected = remap(this.config.remappings, importer.name, prefix);
          const key = [importer.name, importer.file, statement.offset, statement.path].join("\0");
          const file = await getOrInsert(this.#followed, key, () =>
            this.#resolver.follow(importer, { ...statement, name: prefix, remapped: expected }),
          );
          let source = byFile.get(file);
          if (!source) {
            // Two versions of one package cannot share their names.
            const name = getOrInsert(this.#names, key, () =>
              this.#resolver.getName(expected, file),
            );
            source = await this.#read(
              byName.has(name) ? portable(this.place.root, file) : name,
              file,
            );
            byName.set(source.name, source);
            byFile.set(file, source);
          }
          imported.push(source.name);
          // We supply every source, so solc must be led to the name that this one has.
          if (source.name !== expected) {
            remappings.push({ context: importer.name, prefix, target: source.name });
          }
        } catch (error) {
          if (!lenient) throw error;
        }
      }
      if (byName.size > entries.length + MAX_CLOSURE_FILES) {
        const message = `The imports reach more than ${MAX_CLOSURE_FILES} files, which is the limit.`;
        throw new CupelError("LIMIT_EXCEEDED", message);
      }
    }
    const sources = [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    return { sources, remappings, imports };
  }

  async #read(name: string, file: string): Promise<Source> {
    const lineEnds = this.config.kind === "hardhat" ? "kept" : "lf";
    const text = await getOrInsert(this.#texts, file, () => this.#files.read(file, lineEnds));
    return { name, file, text };
  }

  #omit(path: string, error: unknown): void {
    this.#unread.set(path, { path, kind: "file", message: getErrorMessage(error) });
  }

  async #readAll(paths: string[]): Promise<Source[]> {
    const sources = new Map<string, Source>();
    for (const path of paths) {
      const [name, file] = [portable(this.place.root, path), realPath(path)];
      // A link to a file that is listed under its own name would declare everything twice.
      if (file && file !== path && paths.includes(file)) continue;
      try {
        if (!file || !isInside(this.place.root, file) || !this.#files.mayRead(file)) {
          throw new Error(`${sanitize(name)} is a link to no Solidity file in the project.`);
        }
        sources.set(file, await this.#read(name, file));
      } catch (error) {
        const isOpened = this.place.isFile && path === this.place.opened;
        if (isOpened && error instanceof CupelError) throw error;
        this.#omit(path, error);
      }
    }
    return [...sources.values()];
  }
}
