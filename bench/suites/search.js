// How many tests of a harness each fuzzer breaks, and how soon.
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import { foundryBinary } from "../../dist/chain/anvil/foundry-binary.js";
import { median, whole } from "../table.js";
import { follow } from "./follow.js";

/** The speed is that of the start of a run, warm-up included. */
export const SPEED_SECONDS = 60;
const MARKS = [0.1, 1 / 3, 1];

/** The peers compile through the forge on their PATH, and that through the project's `solc`. */
function getEnvironment(project) {
  return {
    PATH: [dirname(foundryBinary("forge")), process.env.PATH].join(delimiter),
    FOUNDRY_SOLC: join(project, "solc"),
    FOUNDRY_OFFLINE: "true",
    FOUNDRY_LINT_LINT_ON_BUILD: "false",
  };
}

/** Of the project's own files. The tools differ a little in which lines they count at all. */
function countCoveredLines(project, corpus) {
  const reports = readdirSync(corpus, { recursive: true }).filter((path) =>
    /(\.lcov|lcov\.info)$/.test(path),
  );
  if (reports.length === 0) return undefined;
  const covered = new Set();
  let file;
  for (const line of readFileSync(join(corpus, reports.sort().at(-1)), "utf8").split("\n")) {
    if (line.startsWith("SF:")) file = relative(project, resolve(project, line.slice(3)));
    const [, number] = /^DA:(\d+),[1-9]/.exec(line) ?? [];
    if (number && !/^(lib|node_modules)\//.test(file)) covered.add(`${file}:${number}`);
  }
  return covered.size;
}

async function runOnce(fuzzer, { project, harness, seconds, seed }) {
  const corpus = mkdtempSync(join(project, "corpus-"));
  const { lines, peakMb } = await follow(fuzzer.command({ harness, corpus, seed }), {
    cwd: project,
    env: fuzzer.program && getEnvironment(project),
    cpuLimit: seconds,
  });
  const find = (pattern, limit) =>
    lines.flatMap(({ text, at }) => {
      const [, found] = (at <= limit && pattern.exec(text)) || [];
      return found ? { found, at } : [];
    });
  const counts = find(fuzzer.calls, Math.min(seconds, SPEED_SECONDS));
  if (counts.length === 0) {
    const said = lines.slice(-20).map(({ text }) => text.slice(0, 300));
    throw new Error(`${fuzzer.name} reported no calls in ${seconds} s:\n${said.join("\n")}`);
  }
  const { found: calls, at } = counts.at(-1);
  return {
    // A test may be named again in a summary.
    brokenAt: new Map(
      find(fuzzer.broken, seconds)
        .reverse()
        .map((it) => [it.found, it.at]),
    ),
    rate: Number(calls.replaceAll(",", "")) / at,
    lines: countCoveredLines(project, corpus),
    peakMb,
  };
}

export async function search(fuzzer, { project, harness, seconds, seeds }) {
  fuzzer.prepare?.(project);
  const runs = [];
  for (let seed = 1; seed <= seeds; seed++)
    runs.push(await runOnce(fuzzer, { project, harness, seconds, seed }));
  return runs;
}

/** The median over the runs. */
export function countBroken(runs, seconds) {
  return median(
    runs.map(({ brokenAt }) => [...brokenAt.values()].filter((at) => at <= seconds).length),
  );
}

export function getSearchHeading(seconds) {
  const marks = MARKS.map((share) => `broken in ${whole(share * seconds)} s`);
  return ["", ...marks, "lines", "calls per CPU-second", "peak MB"];
}

export function getSearchRow(name, runs, seconds) {
  const cell = (field) => {
    const values = runs.map((run) => run[field]);
    return values.includes(undefined) ? "none" : whole(median(values));
  };
  const broken = MARKS.map((share) => `${countBroken(runs, share * seconds)}`);
  return [name, ...broken, cell("lines"), cell("rate"), cell("peakMb")];
}
