import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { CupelError, messageOf } from "../errors.js";
import { didYouMean } from "../nearest.js";
import { inert } from "../untrusted.js";
import type { Config } from "./config/types.js";
import { ancestors, entriesOf, isInside, portable, realPath, solidityFilesUnder } from "./paths.js";
import type { Place } from "./place.js";
import { importedName, isRelativeImport, type Remapping, remap } from "./remappings.js";
import { lineAt } from "./scan.js";
import type { Source, SourceFiles } from "./source-files.js";

const MAX_CLOSURE_FILES = 5000;
const MAX_OMISSIONS = 5;

/** Some sources with all that they import, sorted by name, and the remappings that join them. */
export type Closure = {
  sources: Source[];
  remappings: Remapping[];
  /** By a source's name, the name that each of its imports leads to. */
  imports: Map<string, string[]>;
};

type Import = Source["text"]["imports"][number];

/** A project's sources as one request sees them. */
export class SourceTree {
  readonly place: Place;
  readonly config: Config;
  readonly #files: SourceFiles;
  readonly #omitted = new Set<string>();

  constructor(place: Place, config: Config, files: SourceFiles) {
    this.place = place;
    this.config = config;
    this.#files = files;
  }

  /** The sources that were opened: without dependencies, and without what cannot be read. */
  own(): Promise<Source[]> {
    const { opened, isFile } = this.place;
    const { libraryFolders, outputFolders, sourceFolder } = this.config;
    const skipped = [...libraryFolders, ...outputFolders].filter((f) => !isInside(f, sourceFolder));
    const files = isFile ? [opened] : solidityFilesUnder(opened, (f) => skipped.includes(f));
    return this.#readAll(files);
  }

  /** A note for each file that a listing so far could not read. */
  omissions(): string[] {
    const all = [...this.#omitted];
    if (all.length <= MAX_OMISSIONS) return all;
    return [...all.slice(0, MAX_OMISSIONS), `Left out ${all.length - MAX_OMISSIONS} more files.`];
  }

  /** The sources in library folders, imported or not. */
  installed(): Promise<Source[]> {
    const folders = this.config.libraryFolders.filter(
      (folder) => !folder.endsWith("node_modules") && isInside(this.place.reach, folder),
    );
    return this.#readAll(folders.flatMap((folder) => solidityFilesUnder(folder, () => false)));
  }

  /** The source that an import of this name from the root would get, if there is one. */
  async find(name: string): Promise<Source | undefined> {
    const remapped = remap(this.config.remappings, "", name);
    for (const candidate of new Set([name, remapped])) {
      const file = this.#search(candidate, undefined);
      if (file && this.#files.mayRead(file)) return this.#read(this.#nameOf(candidate, file), file);
    }
    return undefined;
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
          const file = this.#follow(importer, statement, expected, expected !== prefix);
          let source = byFile.get(file);
          if (!source) {
            // Two versions of one package cannot share their names.
            const name = this.#nameOf(expected, file);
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

  #follow(importer: Source, statement: Import, name: string, isRemapped: boolean): string {
    const { path } = statement;
    const folder = importer.file ? dirname(importer.file) : this.place.root;
    const isRelative = isRelativeImport(path) && !isRemapped;
    const written = isRelative ? resolve(folder, path) : resolve(this.place.root, name);
    const file =
      (isRelative ? realPath(written) : this.#search(name, importer.file)) ??
      (importer.file ? undefined : realPath(join(this.config.sourceFolder, name)));
    if (file && this.#files.mayRead(file)) return file;

    const line = lineAt(importer.text.content, statement.offset);
    const subject = `${inert(importer.name)}:${line} imports "${inert(path)}"`;
    const context = { path: inert(importer.name), line };
    // Whether a file exists out there is not the project's to learn either.
    if (file || !(isInside(this.place.reach, written) || this.#files.mayRead(written))) {
      throw new CupelError(
        "PATH_TRAVERSAL",
        `${subject}, which is not a .sol file in the project, its repository or its node_modules. Open a folder that holds both, or copy the file in.`,
        context,
      );
    }
    const siblings = entriesOf(dirname(written)).map((entry) => entry.name);
    const hint =
      (isInside(this.place.reach, realPath(dirname(written)) ?? "") &&
        didYouMean(name.split("/").at(-1) ?? "", siblings)) ||
      " Install the project's dependencies (forge install, npm install) or add a remapping.";
    const message = `${subject}, which was not found at ${inert(name)}.${hint}`;
    throw new CupelError("COMPILE_ERROR", message, context);
  }

  /** Looks in the root, in the project's own package, in libraries, then as Node would. */
  #search(name: string, importer: string | undefined): string | undefined {
    const { root } = this.place;
    const direct = realPath(resolve(root, name));
    if (direct || isAbsolute(name)) return direct;
    const nearest = [...(importer ? ancestors(dirname(importer)) : []), ...ancestors(root)];
    const folders = [
      ...nearest.map((folder) => join(folder, "node_modules")),
      ...this.config.libraryFolders,
      // forge lets a dependency import `src/X.sol` from its own root.
      ...nearest.filter((folder) => this.config.libraryFolders.some((f) => isInside(f, folder))),
    ];
    const ownName = packageName(root);
    const candidates = folders.map((folder) => join(folder, name));
    if (name.startsWith(`${ownName}/`)) candidates.unshift(join(root, name.slice(ownName.length)));
    for (const candidate of candidates) {
      const file = realPath(candidate);
      if (file) return file;
    }
    return undefined;
  }

  /** A file of the project goes by its path; a package's by the name that it was imported under. */
  #nameOf(imported: string, file: string): string {
    const path = portable(this.place.root, file);
    const isOwn = isInside(this.place.root, file) && !/(^|\/)node_modules\//.test(path);
    if (realPath(resolve(this.place.root, imported)) === file) return imported;
    if (isOwn) return path;
    // forge names a package's files by their path, and its artifacts go by those names.
    const installed = `node_modules/${imported}`;
    const isByPath =
      this.config.kind === "foundry" && realPath(join(this.place.root, installed)) === file;
    return isByPath ? installed : imported;
  }

  async #read(name: string, file: string): Promise<Source> {
    const lineEnds = this.config.kind === "hardhat" ? "kept" : "lf";
    return { name, file, text: await this.#files.read(file, lineEnds) };
  }

  async #readAll(paths: string[]): Promise<Source[]> {
    const sources = new Map<string, Source>();
    for (const path of paths) {
      const [name, file] = [portable(this.place.root, path), realPath(path)];
      // A link to a file that is listed under its own name would declare everything twice.
      if (file && file !== path && paths.includes(file)) continue;
      try {
        if (!file || !isInside(this.place.root, file) || !this.#files.mayRead(file)) {
          throw new Error(`${inert(name)} is a link to no Solidity file in the project.`);
        }
        sources.set(file, await this.#read(name, file));
      } catch (error) {
        this.#omitted.add(`Left out: ${messageOf(error)}`);
      }
    }
    return [...sources.values()];
  }
}

function packageName(root: string): string {
  try {
    const manifest = join(root, "package.json");
    if (!entriesOf(root).some((entry) => entry.name === "package.json" && entry.isFile()))
      return "";
    return String(JSON.parse(readFileSync(manifest, "utf8")).name ?? "");
  } catch {
    return "";
  }
}
