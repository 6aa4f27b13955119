import { join, resolve } from "node:path";
import { fromSolcSettings, getLibraryAddresses } from "../compiler/settings.js";
import { type SolcOutput, type SolcSettings, toBytecode } from "../compiler/standard-json.js";
import { importedName, parseRemapping, remap } from "../sources/remappings.js";
import type { Source } from "../sources/source.js";
import type { Closure } from "../sources/source-tree.js";
import type { Artifact, OutputFolder } from "./artifact.js";

/** Hardhat 3 names its build here; Hardhat 2 in a `.dbg.json` beside it. */
type ArtifactFile = { buildInfoId?: string; inputSourceName?: string };

type BuildInfo = {
  solcVersion: string;
  input: {
    sources: Record<string, { content?: string }>;
    settings: SolcSettings & { remappings?: string[] };
  };
  /** Hardhat 3 keeps this in a file of its own. */
  output?: SolcOutput;
};

/** Hardhat's `artifacts/`, whose build records hold solc's whole input and output. */
export async function findHardhatArtifacts(
  { folder: top, files }: OutputFolder,
  source: Source,
  name: string,
  closure: Closure,
): Promise<Artifact[]> {
  const folder = join(top, source.name);
  const artifact = await files.read<ArtifactFile>(join(folder, `${name}.json`));
  if (!artifact) return [];
  const debug = await files.read<{ buildInfo: string }>(join(folder, `${name}.dbg.json`));
  const record = debug
    ? resolve(folder, debug.buildInfo.replaceAll("\\", "/"))
    : join(top, "build-info", `${artifact.buildInfoId}.json`);
  const info = await files.read<BuildInfo>(record);
  if (!info) return [];
  const { output } = info.output
    ? info
    : ((await files.read<BuildInfo>(record.replace(/json$/, "output.json"))) ?? {});
  const inputName = artifact.inputSourceName ?? source.name;
  const { names, isFresh } = pairSources(info, inputName, source.name, closure);
  const rename = (theirs: string): string => names.get(theirs) ?? theirs;
  const compiled = output?.contracts?.[inputName]?.[name];
  if (!output || !compiled?.abi) return [];
  const indices = Object.entries(output.sources ?? {});
  const sourceNames = new Map(indices.map(([theirs, { id }]) => [id, rename(theirs)]));
  const built: Artifact = {
    settings: fromSolcSettings(info.solcVersion, info.input.settings),
    isFresh,
    libraries: getLibraryAddresses(info.input.settings),
    abi: compiled.abi,
    selectors: Object.values(compiled.evm?.methodIdentifiers ?? {}),
    creation: toBytecode(compiled.evm?.bytecode, rename),
    runtime: toBytecode(compiled.evm?.deployedBytecode, rename),
    storageLayout: compiled.storageLayout,
    sourceNames: async () => sourceNames,
  };
  return [built];
}

/**
 * Hardhat 3 gives sources names of its own (`project/…`, `npm/package@version/…`). Following the
 * imports on both sides pairs them with ours, and shows whether any source has changed.
 */
function pairSources(
  { input }: BuildInfo,
  theirEntry: string,
  ourEntry: string,
  closure: Closure,
): { names: Map<string, string>; isFresh: boolean } {
  const remappings = (input.settings.remappings ?? []).map((text) => parseRemapping(text, text));
  const texts = new Map(closure.sources.map(({ name, text }) => [name, text]));
  const names = new Map([[theirEntry, ourEntry]]);
  for (const [theirs, ours] of names) {
    const text = texts.get(ours);
    if (!text || text.content !== input.sources[theirs]?.content) return { names, isFresh: false };
    for (const [index, { path }] of text.imports.entries()) {
      const theirImport = remap(remappings, theirs, importedName(theirs, path));
      const ourImport = closure.imports.get(ours)?.[index] ?? "";
      if ((names.get(theirImport) ?? ourImport) !== ourImport) return { names, isFresh: false };
      names.set(theirImport, ourImport);
    }
  }
  return { names, isFresh: true };
}
