export const whole = (value) => Math.round(value).toLocaleString("en-US");
export const times = (ratio, digits = 1) => `${ratio.toFixed(digits)}×`;
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** The first row is the heading, and the first column names the row. */
export function printTable(title, rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell, column) =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  console.log(["", title, ...rows.map((row) => row.map(pad).join("  "))].join("\n"));
}
