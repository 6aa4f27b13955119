import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { CupelError } from "../../primitives/errors.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { hasConfig, readConfig } from "../config/read-config.js";
import type { ProjectConfig } from "../config/types.js";
import type { ProjectLocation } from "./location.js";
import { readManifest, resolveExport } from "./manifest.js";
import { ancestors, isInPackage, isInside, listEntries, portable, realPath } from "./paths.js";
import { isRelativeImport, remap } from "./remappings.js";
import { lineAt, type Scan } from "./scan.js";
import type { Source } from "./source.js";
import type { SourceFiles } from "./source-files.js";

const PACKAGE_NAME = /^(@[^/]+\/)?[^/]+(?=\/)/;
/** Hardhat 3 knows that forge-std, which has no `exports`, is imported without its `src`. */
const IMPLIED_EXPORTS = new Map([["forge-std", { "./*": "./src/*" }]]);

/** An import statement, with the name that solc gives it before and after remapping. */
export type Import = Scan["imports"][number] & { name: string; remapped: string };

/** Finds the file that an import means, and refuses one that the project may not reach. */
export class ImportResolver {
  readonly #place: ProjectLocation;
  readonly #config: ProjectConfig;
  readonly #files: SourceFiles;
  readonly #innerConfigs = new Map<string, Promise<ProjectConfig>>();

  constructor(place: ProjectLocation, config: ProjectConfig, files: SourceFiles) {
    this.#place = place;
    this.#config = config;
    this.#files = files;
  }

  /** The real path of what a source imports. */
  async follow(importer: Source, statement: Import): Promise<string> {
    const { path, name, remapped } = statement;
    const { root } = this.#place;
    const isRelative = isRelativeImport(path) && remapped === name;
    const folder = isRelative && importer.file ? dirname(importer.file) : root;
    const written = resolve(folder, isRelative ? path : remapped);
    let file = isRelative ? realPath(written) : this.#searchAsSolc(remapped, importer.file);
    // Inline source may name a file as read_source does.
    if (!importer.file) file ??= realPath(join(this.#config.sourceFolder, remapped));
    else if (!isRelative) file ??= await this.#inInnerProject(path, importer.file);
    const fallback = remap(this.#config.fallbackRemappings ?? [], importer.name, name);
    if (fallback !== name) file ??= this.search(fallback, importer.file);
    // Under `lib/=lib/src/`, a library's own relative imports would be remapped a second time.
    if (importer.file && isRelativeImport(path))
      file ??= realPath(resolve(dirname(importer.file), path));
    if (file && this.#files.mayRead(file)) return file;
    throw this.#refusal(importer, statement, file ?? written);
  }

  /** Looks in the root, in the project's own package, as Node would, then in library folders. */
  search(name: string, importer?: string): string | undefined {
    const { root } = this.#place;
    const direct = realPath(resolve(root, name));
    if (direct || isAbsolute(name)) return direct;
    const nearest = [...(importer ? ancestors(dirname(importer)) : []), ...ancestors(root)];
    const folders = nearest.map((folder) => join(folder, "node_modules"));
    const { libraryFolders, includeFolders } = this.#config;
    const candidates = [
      ...folders.flatMap((top) => this.#inPackage(top, name)),
      ...[...libraryFolders, ...includeFolders].map((top) => join(top, name)),
    ];
    const ownName = String(readManifest(root).name ?? "");
    if (name.startsWith(`${ownName}/`)) candidates.unshift(join(root, name.slice(ownName.length)));
    const found = candidates.find((candidate) => realPath(candidate));
    return found && realPath(found);
  }

  /** A file of the project goes by its path; a package's by the name that it was imported under. */
  getName(imported: string, file: string): string {
    const { root } = this.#place;
    if (realPath(resolve(root, imported)) === file) return imported;
    if (isInside(root, file) && !isInPackage(root, file)) return portable(root, file);
    // Its own relative imports start from where it is, and not from the name that `exports` give it.
    const [packageName = ""] = PACKAGE_NAME.exec(imported) ?? [];
    const folder =
      (this.#config.hardhatVersion ?? 0) >= 3 &&
      ancestors(dirname(file)).find((one) => readManifest(one).name === packageName);
    if (folder) return `${packageName}/${portable(folder, file)}`;
    // forge names a package's files by their path, and its artifacts go by those names.
    const installed = `node_modules/${imported}`;
    const isByPath = this.#config.kind === "foundry" && realPath(join(root, installed)) === file;
    return isByPath ? installed : imported;
  }

  /** The name that a package's file gets when it is imported as usual, without `node_modules/`. */
  nameInPackage(asked: string, file: string): string {
    const { remappings } = this.#config;
    const isRemapped = remappings.some(({ target }) => target && asked.startsWith(target));
    const usual = asked.replace(/^(\.\/)?node_modules\//, "");
    return this.getName(!isRemapped && this.search(usual) === file ? usual : asked, file);
  }

  /** Where a name may lead in a `node_modules`. Hardhat 3 follows `exports`, and the others do not. */
  #inPackage(packages: string, name: string): string[] {
    const plain = join(packages, name);
    const [packageName] = PACKAGE_NAME.exec(name) ?? [];
    if (!packageName || (this.#config.hardhatVersion ?? 0) < 3) return [plain];
    const folder = join(packages, packageName);
    const { exports = IMPLIED_EXPORTS.get(packageName) } = readManifest(folder);
    const exported = resolveExport(exports, `.${name.slice(packageName.length)}`);
    return exported ? [join(folder, exported), plain] : [plain];
  }

  /** solc looks in the working directory. A project's own configuration comes before that. */
  #searchAsSolc(name: string, importer?: string): string | undefined {
    const { root, workingDir } = this.#place;
    const here = workingDir && realPath(resolve(workingDir, name));
    if (!here || !this.#files.mayRead(here)) return this.search(name, importer);
    return hasConfig(root) ? (this.search(name, importer) ?? here) : here;
  }

  /** A dependency, or one project of several in a folder, imports by its own configuration. */
  async #inInnerProject(path: string, importer: string): Promise<string | undefined> {
    const { root, reach } = this.#place;
    const isInner = (folder: string): boolean => folder !== root && isInside(root, folder);
    const inner = ancestors(dirname(importer)).filter(isInner).find(hasConfig);
    if (!inner) return undefined;
    const { remappings } = await getOrInsert(this.#innerConfigs, inner, () =>
      readConfig(inner, reach),
    );
    return realPath(resolve(inner, remap(remappings, portable(inner, importer), path)));
  }

  #refusal(importer: Source, { path, offset, remapped }: Import, wanted: string): CupelError {
    const line = lineAt(importer.text.content, offset);
    const subject = `${sanitize(importer.name)}:${line} imports "${sanitize(path)}"`;
    const context = { path: sanitize(importer.name), line };
    const where = `The project was taken to be ${sanitize(this.#place.root)}.`;
    const isNear = isInside(this.#place.reach, wanted) || this.#files.mayRead(wanted);
    // Whether a file exists outside is not the project's to learn, so both cases read the same.
    if (!isNear || realPath(wanted)) {
      const asked = this.#config.requestedFolders.find(
        (one) => isInside(one, wanted) && !isInside(this.#place.reach, one),
      );
      const next = asked
        ? `foundry.toml asks for ${sanitize(asked)}, but a project cannot grant itself that. If it may read the Solidity files there, name that folder in the variable CUPEL_ALLOW_PATHS.`
        : "Open a folder that holds both, copy the file in, or name its folder in the variable CUPEL_ALLOW_PATHS.";
      return new CupelError(
        "PATH_TRAVERSAL",
        `${subject}, which is not a .sol file in the project, its repository or its node_modules. ${next} ${where}`,
        context,
      );
    }
    const folder = realPath(dirname(wanted));
    const siblings = folder && isInside(this.#place.reach, folder) ? listEntries(folder) : [];
    const names = siblings.map(({ name }) => name);
    const hint =
      didYouMean(basename(wanted), names) ||
      " Install the project's dependencies (forge install, npm install) or add a remapping.";
    const message = `${subject}, which was not found at ${sanitize(remapped)}.${hint} ${where}`;
    return new CupelError("COMPILE_ERROR", message, context);
  }
}
