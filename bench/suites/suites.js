// cupel beside its peers on real protocols, with one worker each.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { copyProject } from "../checkout.js";
import { CUPEL } from "../fuzzers.js";
import { measure } from "../measure.js";
import { printTable, times, whole } from "../table.js";
import { silenceAssertions, timeBoth } from "./against-forge.js";
import { findFuzzers } from "./fuzzers.js";
import { plot } from "./plot.js";
import { PROTOCOLS } from "./protocols.js";
import { getSearchHeading, getSearchRow, SPEED_SECONDS, search } from "./search.js";

async function searchAll(fuzzers, name, run) {
  const { project, harness, seconds, seeds } = run;
  console.error(`Compiling ${name}…`);
  const compile = [process.execPath, CUPEL, "fuzz", ".", ...harness, "--test-limit", "1"];
  await measure(compile, { cwd: project, statuses: [0, 1, 2] });
  const results = new Map();
  for (const fuzzer of fuzzers) {
    console.error(`Fuzzing ${name} with ${fuzzer.name}…`);
    results.set(fuzzer.name, await search(fuzzer, run));
  }
  printTable(`${name} (CPU time, median of ${seeds}, one worker)`, [
    getSearchHeading(seconds),
    ...[...results].map(([fuzzer, runs]) => getSearchRow(fuzzer, runs, seconds)),
  ]);
  return results;
}

function printSpeeds(speeds, seconds) {
  const rates = [...speeds].map(([name, runs]) => {
    const [ours, theirs] = runs.map(({ calls, cpuSeconds }) => calls / cpuSeconds);
    return { name, ours, theirs, memory: runs.map(({ peakMb }) => whole(peakMb)) };
  });
  printTable(`Calls per CPU-second on the Foundry suite (${seconds} s, start-up included)`, [
    ["", "cupel", "forge", "ratio", "cupel MB", "forge MB"],
    ...rates.map(({ name, ours, theirs, memory }) => [
      ...[name, whole(ours), whole(theirs), times(ours / theirs)],
      ...memory,
    ]),
  ]);
  const product = rates.reduce((sofar, { ours, theirs }) => (sofar * ours) / theirs, 1);
  console.log(`Geometric mean: ${times(product ** (1 / rates.length))}`);
}

export async function suites({ root, suites: folder, protocols, seconds, seeds, plotFile }) {
  if (process.platform !== "linux") throw new Error("--suites needs Linux's /proc.");
  const present = protocols.filter((name) => existsSync(join(folder, name, "foundry.toml")));
  if (present.length === 0) throw new Error(`${folder} has no checkout named ${protocols}.`);
  const fuzzers = findFuzzers();
  const [searches, speeds] = [new Map(), new Map()];
  const speedSeconds = Math.min(seconds, SPEED_SECONDS);
  for (const name of present) {
    const { solc, harness, suite } = PROTOCOLS[name];
    const project = await copyProject(root, join(folder, name), solc);
    if (harness)
      searches.set(name, await searchAll(fuzzers, name, { project, harness, seconds, seeds }));
    if (!suite) continue;
    console.error(`Timing ${name} beside forge…`);
    silenceAssertions(project);
    speeds.set(name, await timeBoth(project, suite, speedSeconds));
  }
  if (speeds.size > 0) printSpeeds(speeds, speedSeconds);
  if (plotFile && searches.size > 0) writeFileSync(plotFile, plot(searches, seconds));
}
