// Which files share a run of solc.

import { getOrInsert } from "../../primitives/get-or-insert.js";
import type { CompileJob } from "../compiler/compiler.js";
import type { Source } from "../sources/source.js";

/** Each batch analyses the common imports again, which is not worth a core for fewer files. */
const MIN_FILES = 4;
/** npm's solc has at most 4 GB of memory. */
const MAX_FILES = 50;

/** Some contracts of one file, which is the `entry` of the job's closure. */
export type FileJob = {
  entry: Source;
  job: CompileJob;
  targets: string[];
  isTest?: boolean | undefined;
};

/** Files that get the same solc, settings and names for their imports, spread over `runs`. */
export function planBatches(files: FileJob[], runs: number): FileJob[][] {
  type Group = { files: FileJob[]; digests: Map<string, string> };
  const groupsByKey = new Map<string, Group[]>();
  for (const file of files) {
    const { version, settings, closure } = file.job;
    const key = JSON.stringify([version, settings, closure.remappings]);
    const groups = getOrInsert(groupsByKey, key, (): Group[] => []);
    // Two versions of one package can go by the same names.
    const fits = ({ digests }: Group): boolean =>
      closure.sources.every(({ name, text }) => (digests.get(name) ?? text.digest) === text.digest);
    const group: Group = groups.find(fits) ?? { files: [], digests: new Map() };
    if (group.files.push(file) === 1) groups.push(group);
    for (const { name, text } of closure.sources) group.digests.set(name, text.digest);
  }
  return [...groupsByKey.values()].flat().flatMap((group) => split(group.files, runs));
}

/** Neighbours tend to import and create the same, so they stay together. */
function split(files: FileJob[], runs: number): FileJob[][] {
  // A file that another imports costs next to nothing in that one's batch.
  const families: FileJob[][] = [];
  const countSources = ({ job }: FileJob): number => job.closure.sources.length;
  for (const file of files.toSorted((a, b) => countSources(b) - countSources(a))) {
    const family = families.find(([head]) => head?.job.closure.imports.has(file.entry.name));
    if (family) family.push(file);
    else families.push([file]);
  }
  families.sort(([a], [b]) => ((a?.entry.name ?? "") < (b?.entry.name ?? "") ? -1 : 1));
  const wide = Math.max(1, Math.min(runs, Math.floor(families.length / MIN_FILES)));
  const count = wide * Math.ceil(families.length / MAX_FILES / wide);
  const getEdge = (index: number): number => Math.round((index * families.length) / count);
  return Array.from({ length: count }, (_, i) => families.slice(getEdge(i), getEdge(i + 1)).flat());
}

/** One job for all the files of a batch. */
export function mergeJobs(files: FileJob[]): CompileJob {
  const closures = files.map(({ job }) => job.closure);
  const byName = new Map(closures.flatMap(({ sources }) => sources.map((s) => [s.name, s])));
  const sources = [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  const imports = new Map(closures.flatMap((closure) => [...closure.imports]));
  const { job } = files[0] as FileJob;
  return { ...job, closure: { ...job.closure, sources, imports } };
}
