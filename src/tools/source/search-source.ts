import { noteLines } from "../../report/sections.js";
import { searchSourceInput, searchSourceOutput } from "../../schemas/source/search-source.js";
import { defineTool, lazy } from "../tool.js";

export const searchSource = defineTool({
  name: "search_source",
  title: "Search the sources",
  group: "source",
  effect: "none",
  description:
    "Finds the lines of the project's Solidity files that hold some text, in any case, with the " +
    "source folder first. Nothing is compiled. Pass a match's path and line to read_source for " +
    "what surrounds it.",
  input: searchSourceInput,
  output: searchSourceOutput,
  run: lazy(async () => (await import("../../actions/source/search-source.js")).searchProject),
  render({ matches, total, notes = [] }) {
    const heading = total === 1 ? "1 line matches." : `${total || "No"} lines match.`;
    const lines = matches.map(({ path, line, text }) => `${path}:${line}: ${text}`);
    return [heading, ...lines, ...noteLines(notes)].join("\n");
  },
});
