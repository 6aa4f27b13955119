/** A report's text, with an empty line between the sections that have any lines. */
export function joinSections(sections: string[][]): string {
  const filled = sections.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.join("\n")).join("\n\n");
}

export function noteLines(notes: string[]): string[] {
  return notes.map((note) => `Note: ${note}`);
}

export function warningLines(warnings: string[]): string[] {
  return warnings.map((warning) => `Warning: ${warning}`);
}
