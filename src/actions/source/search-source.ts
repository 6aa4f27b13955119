import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import { ownAndInstalled, ownSources } from "../../project/sources/browse.js";
import { search } from "../../project/sources/search.js";
import type { SearchSourceAction } from "../../schemas/source/search-source.js";

const DEFAULT_LIMIT = 100;
const MAX_LINE_LENGTH = 240;

/** The lines of the project's Solidity that match a query. */
export const searchProject: SearchSourceAction = async (session, input) => {
  const { query, dependencies, limit = DEFAULT_LIMIT } = input;
  const tree = await (await session.project()).sources();
  const part = input.path?.replaceAll("\\", "/").replace(/^\.\//, "") ?? "";
  const searchIn = async (list: typeof ownSources): Promise<ReturnType<typeof search>> => {
    const sources = (await list(tree)).filter(({ name }) => name.includes(part));
    return search(sources, query, input);
  };
  const found = await searchIn(dependencies ? ownAndInstalled : ownSources);
  const notes = tree.omissions();
  if (found.length > limit) {
    notes.push(
      `These are the first ${limit} of ${found.length}. Narrow query or path, or raise limit.`,
    );
  }
  const elsewhere = found.length > 0 || dependencies ? 0 : (await searchIn(ownAndInstalled)).length;
  if (elsewhere > 0) notes.push(`Dependencies have ${elsewhere}: set dependencies to see them.`);
  const matches = found.slice(0, limit).map(({ path, line, text, column }) => {
    return { path: sanitize(path), line, text: excerpt(text, column) };
  });
  return { matches, total: found.length, ...(notes.length > 0 && { notes }) };
};

/** A line, or of a long one the part around the match. */
function excerpt(line: string, column: number): string {
  if (line.trim().length <= MAX_LINE_LENGTH) return sanitizeLines(line).trim();
  const start = Math.max(0, column - MAX_LINE_LENGTH / 4);
  const part = sanitizeLines(line.slice(start, start + MAX_LINE_LENGTH)).trim();
  return `${part} (cut from a line of ${line.length} characters)`;
}
