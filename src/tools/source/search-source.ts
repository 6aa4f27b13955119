import { z } from "zod";
import { sanitize, sanitizeLines } from "../../primitives/sanitize.js";
import { noteLines } from "../../report/sections.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

const DEFAULT_LIMIT = 100;
const MAX_LINE_LENGTH = 240;

export const searchSource = defineTool({
  name: "search_source",
  title: "Search the sources",
  group: "source",
  effect: "none",
  description:
    "Finds the lines of the project's Solidity files that hold some text, in any case, with the " +
    "source folder first. Nothing is compiled. Pass a match's path and line to read_source for " +
    "what surrounds it.",
  input: z.object({
    query: z.string().max(1000).describe("Text to find within one line."),
    regex: z.boolean().optional().describe("True reads query as a JavaScript regular expression."),
    caseSensitive: z.boolean().optional().describe("True tells upper case from lower."),
    path: z.string().optional().describe('Only files whose path holds this, such as "libraries/".'),
    dependencies: z
      .boolean()
      .optional()
      .describe("True also searches the dependencies, imported files first."),
    limit: z
      .number()
      .int()
      .min(1)
      .max(2000)
      .optional()
      .describe("The most matches; 100 by default."),
  }),
  output: z.object({
    matches: z.array(z.object({ path: z.string(), line: z.number(), text: z.string() })),
    total: z.number().describe("How many lines match, given or not."),
    notes: fields.notes,
  }),

  async run(session, input) {
    const { ownAndInstalled, ownSources } = await import("../../project/sources/browse.js");
    const { search } = await import("../../project/sources/search.js");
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
    const elsewhere =
      found.length > 0 || dependencies ? 0 : (await searchIn(ownAndInstalled)).length;
    if (elsewhere > 0) notes.push(`Dependencies have ${elsewhere}: set dependencies to see them.`);
    const matches = found.slice(0, limit).map(({ path, line, text, column }) => {
      return { path: sanitize(path), line, text: excerpt(text, column) };
    });
    return { matches, total: found.length, ...(notes.length > 0 && { notes }) };
  },

  render({ matches, total, notes = [] }) {
    const heading = total === 1 ? "1 line matches." : `${total || "No"} lines match.`;
    const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text}`);
    return [heading, ...lines, ...noteLines(notes)].join("\n");
  },
});

/** A line, or of a long one the part around the match. */
function excerpt(line: string, column: number): string {
  if (line.trim().length <= MAX_LINE_LENGTH) return sanitizeLines(line).trim();
  const start = Math.max(0, column - MAX_LINE_LENGTH / 4);
  const part = sanitizeLines(line.slice(start, start + MAX_LINE_LENGTH)).trim();
  return `${part} (cut from a line of ${line.length} characters)`;
}
