// Generates code on a second core while the first analyses. Which code is needed has to be guessed.

import type { CompileJob, Compiler, Work } from "../compiler/compiler.js";
import { listTopLevel } from "../relink/members.js";
import { findUsage } from "../relink/usage.js";
import type { Declaration } from "../types.js";
import { type GeneratedCode, generateOnce } from "./generate.js";

/** With fewer, the analysis is over before a second compiler has warmed up. */
const MIN_SOURCES = 100;

/** Whatever goes wrong is left to the compile that follows the analysis. */
export async function generateEarly(
  compiler: Compiler,
  job: CompileJob,
  targets: string[],
  work: Work,
): Promise<GeneratedCode | undefined> {
  if (compiler.parallelRuns < 2 || targets.length === 0 || job.closure.sources.length < MIN_SOURCES)
    return undefined;
  try {
    return await generateOnce(compiler, job, guessDependencies(job, targets), work);
  } catch {
    return undefined;
  }
}

/** The targets, the libraries to link, and what their text suggests that they create. */
function guessDependencies({ closure: { sources } }: CompileJob, targets: string[]): Declaration[] {
  const declared = sources.flatMap((source) =>
    listTopLevel(source.text).flatMap(({ kind, name = "", members = [] }) => {
      if (kind !== "contract" && kind !== "library") return [];
      const isLinked =
        kind === "library" &&
        members.some(
          ({ headNames }) =>
            headNames[0] === "function" &&
            (headNames.includes("public") || headNames.includes("external")),
        );
      return {
        id: `${source.name}:${name}`,
        name,
        path: source.name,
        kind,
        source,
        isLinked,
      } as const;
    }),
  );
  const wanted = new Set(declared.filter(({ id, isLinked }) => isLinked || targets.includes(id)));
  const read = new Set<string>();
  for (const { source } of wanted) {
    if (read.has(source.name)) continue;
    read.add(source.name);
    const { created } = findUsage(
      source,
      sources.filter((other) => other !== source),
    );
    for (const one of declared) if (created.has(one.name)) wanted.add(one);
  }
  return declared.filter((one) => wanted.has(one));
}
