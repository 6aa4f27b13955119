import type { Artifacts } from "../artifacts/artifacts.js";
import type { CompileJob, Compiler, Work } from "../compiler/compiler.js";
import { overlay } from "../compiler/settings.js";
import { allows, versionFor } from "../compiler/versions.js";
import { getDefaultEvmVersion } from "../config/hardhat-settings.js";
import type { Source } from "../sources/source.js";
import type { Closure, SourceTree } from "../sources/source-tree.js";

type Context = { tree: SourceTree; artifacts: Artifacts; compiler: Compiler; work: Work };

/** The solc and settings for a closure: as stated, else as last built, else as its pragmas allow. */
export async function chooseJob(
  { tree, artifacts, compiler, work }: Context,
  entry: Source,
  closure: Closure,
): Promise<CompileJob> {
  const { settingsByVersion, hasUnreadSettings, hardhatVersion } = tree.config;
  const { settings: stated, versions } = tree.restrict(closure.sources);
  const demands = [
    ...closure.sources,
    ...versions.map(({ name, range }) => ({
      name: `the restriction on ${name}`,
      text: { pragmas: [range] },
    })),
  ];
  const last = await findLastSettings(artifacts, entry, closure);
  if (hasUnreadSettings && !last && entry.text.contracts.length > 0) {
    work.notes.push(
      "Some compiler settings could not be read from the Hardhat configuration, and no build gives them, so the bytecode may differ from the project's. Compile with Hardhat first.",
    );
  }
  const jobWith = (version: string): CompileJob => {
    const listed = overlay(last, settingsByVersion[version] ?? {});
    const { version: _, ...settings } = overlay(listed, stated);
    if (hardhatVersion) settings.evmVersion ??= getDefaultEvmVersion(hardhatVersion, version);
    return { closure, version, settings };
  };
  const asked = stated.version ?? last?.version;
  if (asked && allows(demands, asked)) return jobWith(asked);
  const version =
    tree.config.versions.find((listed) => allows(demands, listed)) ??
    (await versionFor(demands, () => compiler.installedVersions()));
  if (stated.version) {
    work.notes.push(
      `The project asks for solc ${asked}, which ${allows(closure.sources, stated.version) ? "a compilation restriction" : "a pragma"} rules out; used ${version}.`,
    );
  }
  return jobWith(version);
}

/** A new or inline source is built like the project's sources that it imports. */
async function findLastSettings(
  artifacts: Artifacts,
  entry: Source,
  closure: Closure,
): Promise<CompileJob["settings"] | undefined> {
  const imported = closure.imports.get(entry.name) ?? [];
  for (const source of [entry, ...closure.sources.filter(({ name }) => imported.includes(name))]) {
    const settings = await artifacts.lastSettings(source, closure);
    if (settings) return settings;
  }
  return undefined;
}
