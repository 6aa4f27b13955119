import { join } from "node:path";
import type { Abi } from "viem";
import { keccakText } from "../../primitives/bytes.js";
import { getOrInsert } from "../../primitives/get-or-insert.js";
import { fromSolcSettings, getLibraryAddresses } from "../compiler/settings.js";
import {
  type SolcBytecode,
  type SolcContract,
  type SolcSettings,
  toBytecode,
} from "../compiler/standard-json.js";
import { listEntries } from "../sources/paths.js";
import type { Source, SourceText } from "../sources/source.js";
import type { Closure } from "../sources/source-tree.js";
import type { Artifact, OutputFolder } from "./artifact.js";

type Metadata = {
  compiler: { version: string };
  settings: SolcSettings & { compilationTarget: Record<string, string> };
  sources: Record<string, { keccak256: string }>;
};

type ArtifactFile = {
  abi: Abi;
  bytecode?: SolcBytecode;
  deployedBytecode?: SolcBytecode;
  methodIdentifiers?: Record<string, string>;
  storageLayout?: SolcContract["storageLayout"];
  rawMetadata?: string;
  metadata?: Metadata;
  /** The file index of the contract's source. */
  id?: number;
};

type BuildInfo = { source_id_to_path?: Record<string, string> };

const hashes = new WeakMap<SourceText, string>();

/** forge's `out/`: `File.sol/Name.json`, and a table of file indices for each run of solc. */
export async function findFoundryArtifacts(
  output: OutputFolder,
  source: Source,
  name: string,
  closure: Closure,
): Promise<Artifact[]> {
  const found: Artifact[] = [];
  for (const path of listCandidates(output.folder, source.name, name)) {
    const file = await output.files.read<ArtifactFile>(path);
    // forge's parsed copy drops settings that it does not know.
    const metadata: Metadata = file?.rawMetadata ? JSON.parse(file.rawMetadata) : file?.metadata;
    if (!file || metadata?.settings.compilationTarget[source.name] !== name) continue;
    found.push({
      settings: fromSolcSettings(metadata.compiler.version, metadata.settings),
      isFresh: source.name in metadata.sources && isFresh(metadata, closure),
      libraries: getLibraryAddresses(metadata.settings),
      abi: file.abi,
      selectors: Object.values(file.methodIdentifiers ?? {}),
      creation: toBytecode(file.bytecode),
      runtime: toBytecode(file.deployedBytecode),
      storageLayout: file.storageLayout,
      sourceNames: () => readSourceNames(output, source.name, file.id, metadata),
    });
  }
  return found;
}

/** Files of one name get more of their path; several builds get a version or profile. */
function listCandidates(top: string, sourceName: string, name: string): string[] {
  const segments = sourceName.split("/").filter((segment) => segment !== "..");
  return segments.flatMap((_, from) => {
    const folder = join(top, ...segments.slice(from));
    return listEntries(folder)
      .filter((entry) => entry.name.startsWith(`${name}.`) && entry.name.endsWith(".json"))
      .map((entry) => join(folder, entry.name));
  });
}

/** The artifact does not say which run made it, so the runs that could have must agree. */
async function readSourceNames(
  output: OutputFolder,
  sourceName: string,
  id: number | undefined,
  metadata: Metadata,
): Promise<Map<number, string> | undefined> {
  const folder = join(output.folder, "build-info");
  const tables = new Map<string, Map<number, string>>();
  for (const entry of listEntries(folder)) {
    const info = await output.files.read<BuildInfo>(join(folder, entry.name));
    const table = info?.source_id_to_path ?? {};
    const used = Object.entries(table).filter(([, name]) => name in metadata.sources);
    if (table[String(id)] !== sourceName) continue;
    if (used.length < Object.keys(metadata.sources).length) continue;
    tables.set(JSON.stringify(used), new Map(used.map(([index, name]) => [Number(index), name])));
  }
  return tables.size === 1 ? [...tables.values()][0] : undefined;
}

function isFresh(metadata: Metadata, closure: Closure): boolean {
  const texts = new Map(closure.sources.map(({ name, text }) => [name, text]));
  return Object.entries(metadata.sources).every(([name, { keccak256 }]) => {
    const text = texts.get(name);
    // A changed remapping leaves every hash as it was, but leads an import elsewhere.
    const importsHold = closure.imports.get(name)?.every((other) => other in metadata.sources);
    return text !== undefined && importsHold && computeHash(text) === keccak256;
  });
}

function computeHash(text: SourceText): string {
  return getOrInsert(hashes, text, () => keccakText(text.content));
}
