import type { Compiler, Work } from "../compiler/compiler.js";
import { BUNDLED_VERSION } from "../compiler/versions.js";
import type { Source } from "../sources/source.js";
import { indexSources } from "../syntax/indexer/index-source.js";
import type { SourceIndex } from "../syntax/source-index.js";

const VERSION_RANGE = /(?<=\bpragma\s{1,9}solidity\b)[ \t\r\n\d.xX*^~<>=|"'-]+(?=;)/g;

/**
 * Indexes sources whose artifacts are used, which seldom hold an AST. It needs no download, and each
 * file is cached alone, so that a library is parsed once for all that import it. The bundled solc
 * reads most of what was written for 0.6 or later.
 */
export async function parseSources(
  compiler: Compiler,
  sources: Source[],
  work: Work,
): Promise<SourceIndex[]> {
  const indexes: SourceIndex[] = [];
  let isAnnounced = false;
  for (const source of sources) {
    // Any version will do, and the padding keeps every offset.
    const content = source.text.content.replace(VERSION_RANGE, ({ length }) => "*".padEnd(length));
    const unpinned = { ...source, text: { ...source.text, content } };
    const closure = { sources: [unpinned], remappings: [], imports: new Map() };
    const verbatim = { stopAfter: "parsing" };
    const job = { closure, version: BUNDLED_VERSION, settings: {}, verbatim };
    const parsed = await compiler.cached(job, "index", work, async () => {
      if (!isAnnounced) work.progress?.("Parsing the sources");
      isAnnounced = true;
      const output = await compiler.compile(job, { "*": { "": ["ast"] } }, work);
      return indexSources([source], output);
    });
    indexes.push(...parsed);
  }
  return indexes;
}
