// What a full compile of a file has shown of its imports, kept for when only that file has changed.

import type { Analysis } from "../build/analysis.js";
import type { FileJob } from "../build/batches.js";
import {
  type Compiled,
  type GeneratedCode,
  type SourceHashes,
  selectCode,
} from "../build/generate.js";
import { type CompileJob, type Compiler, computeKey } from "../compiler/compiler.js";
import { isVersionAtLeast } from "../compiler/versions.js";

/** `order` has the names of the sources, as the analysis and the source maps number them. */
export type KnownImports = {
  analysis: Analysis;
  code: GeneratedCode["code"];
  order: string[];
  sourceHashes: SourceHashes;
};

export function hasMetadataHash({ settings }: CompileJob): boolean {
  return settings.bytecodeHash !== "none" && settings.appendCBOR !== false;
}

export function canRelink({ job, entry, targets }: FileJob): boolean {
  const { version, settings, closure } = job;
  const isImported = [...closure.imports.values()].some((names) => names.includes(entry.name));
  const isHashKnown =
    !hasMetadataHash(job) ||
    ((settings.bytecodeHash ?? "ipfs") === "ipfs" && !settings.useLiteralContent);
  return (
    targets.length > 0 &&
    closure.sources.length > 1 &&
    !isImported &&
    isHashKnown &&
    isVersionAtLeast(version, "0.8.0")
  );
}

export function recallImports(
  compiler: Compiler,
  file: FileJob,
): Promise<KnownImports | undefined> {
  return compiler.recall(getKey(file));
}

/** Adds to what was known the code of the contracts that this version of the file creates. */
export async function keepImports(
  compiler: Compiler,
  file: FileJob,
  { analysis, code, notes, sourceHashes }: Compiled,
  earlier: KnownImports | undefined,
): Promise<void> {
  // A note says that it took other settings than the job's.
  if (notes.length > 0 || !sourceHashes) return;
  const { job, entry } = file;
  const order = job.closure.sources.map(({ name }) => name);
  const contracts = analysis.contracts.filter(({ path }) => path !== entry.name);
  const { [entry.name]: _, ...hashes } = sourceHashes;
  await compiler.keep(getKey(file), {
    analysis: { ...analysis, contracts },
    code: {
      ...(earlier && selectCode(earlier.code, contracts, earlier.order, order)),
      ...selectCode(code, contracts, order, order),
    },
    order,
    sourceHashes: hashes,
  } satisfies KnownImports);
}

function getKey({ job, entry }: FileJob): string {
  const sources = job.closure.sources.filter(({ name }) => name !== entry.name);
  // The name of an inline source changes with each edit.
  const remappings = job.closure.remappings.filter(
    ({ context }) => entry.file || context !== entry.name,
  );
  return computeKey({ ...job, closure: { ...job.closure, sources, remappings } }, "imports");
}
