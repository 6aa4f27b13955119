// Line coverage in Echidna's two plain formats.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CallOutcome } from "../../evm/enums.js";
import { sanitizeLines } from "../../primitives/sanitize.js";
import { ancestors } from "../../project/sources/paths.js";
import { writeAtomically, writeIfAbsent } from "../../store/atomic.js";
import type { CoverageFormat } from "../config/config.js";
import type { FileCoverage } from "./lines.js";

const MARKERS: [CallOutcome, string][] = [
  [CallOutcome.Success, "*"],
  [CallOutcome.Error, "e"],
  [CallOutcome.OutOfGas, "o"],
  [CallOutcome.Revert, "r"],
];

function oneLine(path: string): string {
  return sanitizeLines(path).replaceAll("\n", " ");
}

/** The file's name, then each line with how the transactions that ran it ended. */
export function coverageText({ path, content, lines }: FileCoverage): string {
  const texts = sanitizeLines(content).replace(/\n$/, "").split("\n");
  const width = `${texts.length + 1}`.length;
  const marked = texts.map((text, index) => {
    const outcomes = lines.get(index + 1)?.outcomes ?? 0;
    const markers = MARKERS.map(([outcome, marker]) => (outcomes & outcome ? marker : "")).join("");
    return ` ${`${index + 1}`.padStart(width)} | ${markers.padEnd(4)}| ${text}`;
  });
  return `${[oneLine(path), ...marked].join("\n")}\n`;
}

function lcovRecord({ path, lines }: FileCoverage): string[] {
  const sorted = [...lines].sort(([a], [b]) => a - b);
  return [
    `SF:${oneLine(path)}`,
    ...sorted.map(([line, { hits }]) => `DA:${line},${hits}`),
    `LF:${lines.size}`,
    `LH:${sorted.filter(([, { hits }]) => hits > 0).length}`,
    "end_of_record",
  ];
}

const FORMATS: Record<Exclude<CoverageFormat, "html">, (files: FileCoverage[]) => string> = {
  txt: (files) => files.map(coverageText).join("\n"),
  lcov: (files) =>
    ["TN:", ...files.filter(({ lines }) => lines.size > 0).flatMap(lcovRecord), ""].join("\n"),
};

/** Tools that read LCOV open the sources. An inline source keeps its name. */
function onDisk(root: string, path: string): string {
  const folders = [root, ...ancestors(root).map((folder) => join(folder, "node_modules"))];
  return folders.map((folder) => join(folder, path)).find(existsSync) ?? path;
}

type Place = { folder: string; root: string; formats: CoverageFormat[] };

/**
 * Writes those of the formats that are plain as `covered.TIME.FORMAT`, at a time for which no other
 * campaign has a file. `stem` is their path without the format.
 */
export async function saveCoverage(
  files: FileCoverage[],
  { folder, root, formats }: Place,
): Promise<{ stem: string; paths: string[] }> {
  const plain = formats.filter((format) => format !== "html");
  const [first, ...others] = plain;
  const located = files.map((file) => ({ ...file, path: onDisk(root, file.path) }));
  for (let time = Math.floor(Date.now() / 1000); ; time++) {
    const stem = join(folder, `covered.${time}`);
    if (formats.some((format) => existsSync(`${stem}.${format}`))) continue;
    if (first && !(await writeIfAbsent(`${stem}.${first}`, FORMATS[first](located)))) continue;
    for (const format of others)
      await writeAtomically(`${stem}.${format}`, FORMATS[format](located));
    return { stem, paths: plain.map((format) => `${stem}.${format}`) };
  }
}
