import type { Task } from "../../primitives/task.js";
import type { Project } from "../project.js";
import type { Source } from "./source.js";
import type { SourceTree } from "./source-tree.js";

/**
 * A scan of a broken file may miss its contracts, or what they inherit. So before a search passes
 * over `doubtful` sources, this throws what solc has against them. No code is generated, and what
 * the `sound` ones import is left to their own builds.
 */
export async function checkSyntax(
  project: Project,
  tree: SourceTree,
  { doubtful, sound }: { doubtful: Source[]; sound: Source[] },
  task: Task,
): Promise<void> {
  const covered = new Set<string | undefined>();
  const cover = async (entries: Source[]): Promise<void> => {
    const { sources } = await tree.closure(entries, { lenient: true });
    for (const { file } of sources) covered.add(file);
  };
  await cover(sound);
  const importersFirst = doubtful.toSorted((a, b) => b.text.imports.length - a.text.imports.length);
  for (const source of importersFirst) {
    if (covered.has(source.file)) continue;
    // Without a contract, there is no artifact to vouch for it.
    await project.buildFile(source.name, { fromSource: source.text.contracts.length === 0 }, task);
    await cover([source]);
  }
}
