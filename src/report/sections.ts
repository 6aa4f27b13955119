import { sanitize } from "../primitives/sanitize.js";

/** A report's text, with an empty line between the sections that have any lines. */
export function joinSections(sections: string[][]): string {
  const filled = sections.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.join("\n")).join("\n\n");
}

/** Indented lines under a title, or nothing if there are none. */
export function titled(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${title}:`, ...indented(lines)] : [];
}

/** The first rows, and a line that says how many more the structured result has. */
export function firstRows(rows: string[], most: number): string[] {
  const hidden = rows.length - most;
  if (hidden <= 0) return rows;
  return [...rows.slice(0, most), `… ${hidden} more in the structured result`];
}

export function indented(lines: string[], by = "  "): string[] {
  return lines.map((line) => by + line);
}

export function noteLines(notes: string[]): string[] {
  return notes.map((note) => `Note: ${note}`);
}

export function warningLines(warnings: string[]): string[] {
  return warnings.map((warning) => `Warning: ${warning}`);
}

/** A report's text, and where its page is if one was written. */
export function withPageLine(text: string, { htmlPath }: { htmlPath?: string }): string {
  return htmlPath === undefined ? text : `${text}\n\nPage: ${sanitize(htmlPath, 2000)}`;
}
