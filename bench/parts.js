// The benchmark's parts. Each prints its own figures.
import { availableParallelism } from "node:os";
import { openProject } from "../dist/project/project.js";
import { cold, edits } from "./compiles.js";
import { compileWithForge, runCupel, runForge } from "./fuzzers.js";
import { measure } from "./measure.js";
import { getArtifact } from "./project.js";
import { remote } from "./remote.js";
import { scale } from "./scale.js";
import { serverMemory as server } from "./server-memory.js";
import { simulation } from "./simulation.js";
import { storage } from "./storage.js";
import { median, percent, printTable, times, whole } from "./table.js";

export const WORKLOADS = ["Token", "Vault", "Amm", "Uniswap"];
const AVERAGED = ["Token", "Vault", "Amm"];
const STARTS = 5;

/** Compiles for both fuzzers, so that no measured run does, and checks that they got the same code. */
export async function prepare({ root, workloads }) {
  await compileWithForge(root);
  const project = await openProject(root);
  try {
    for (const name of workloads) {
      await runCupel(root, name, { calls: 1 });
      const { contract } = await project.build(name, { bytecode: true, sourceMaps: true });
      const suite = getArtifact(root, "Forge.t.sol", `${name}Suite`).deployedBytecode.object;
      if (!suite.includes(contract.creation.object.slice(2))) {
        throw new Error(`forge's suite does not deploy the bytecode that cupel has for ${name}.`);
      }
    }
  } finally {
    await project.close();
  }
}

async function speed({ root, workloads, seconds }) {
  const rows = [];
  const ratios = new Map();
  for (const name of workloads) {
    console.error(`Fuzzing ${name}…`);
    const runs = [await runCupel(root, name, { seconds }), await runForge(root, name, seconds)];
    const [ours, theirs] = runs.map(({ calls, cpuSeconds }) => calls / cpuSeconds);
    ratios.set(name, ours / theirs);
    const reverted = runs.map(({ reverts, calls }) => percent(reverts / calls));
    const memory = runs.map(({ peakMb }) => whole(peakMb));
    rows.push([name, whole(ours), whole(theirs), times(ours / theirs), ...reverted, ...memory]);
  }
  printTable(`Calls per CPU-second (one worker, depth 100, ${seconds} s each, start-up included)`, [
    ["", "cupel", "forge", "ratio", "cupel reverted", "forge reverted", "cupel MB", "forge MB"],
    ...rows,
  ]);
  if (AVERAGED.every((name) => ratios.has(name))) {
    const product = AVERAGED.reduce((sofar, name) => sofar * ratios.get(name), 1);
    console.log(
      `Geometric mean of ${AVERAGED.join(", ")}: ${times(product ** (1 / AVERAGED.length))}`,
    );
  }
}

async function workers({ root, workloads: [name], seconds }) {
  const rates = [];
  for (const count of [1, 2]) {
    const { calls, fuzzingSeconds } = await runCupel(root, name, { seconds }, count);
    rates.push(calls / fuzzingSeconds);
  }
  const [one, two] = rates;
  printTable(`Calls per second of the clock (${availableParallelism()} cores)`, [
    ["", "one worker", "two workers", "ratio"],
    [name, whole(one), whole(two), times(two / one, 2)],
  ]);
}

async function start({ root, workloads: [name] }) {
  const bare = await medianSeconds(() => measure([process.execPath, "-e", "0"], { cwd: root }));
  const ours = await medianSeconds(() => runCupel(root, name, { calls: 1 }));
  printTable(`Seconds for a campaign of one call (warm compile cache, median of ${STARTS})`, [
    ["", "cupel", "node -e 0", "3 × node + 1 s"],
    [name, ...[ours, bare, 3 * bare + 1].map((value) => value.toFixed(2))],
  ]);
}

async function medianSeconds(run) {
  const all = [];
  while (all.length < STARTS) all.push((await run()).seconds);
  return median(all);
}

async function memory({ root, workloads: [name], calls }) {
  console.error(`Fuzzing ${name} for ${whole(calls)} calls…`);
  const runs = [await runCupel(root, name, { calls: 1e6 }), await runCupel(root, name, { calls })];
  printTable("Peak MB of the whole process (one worker)", [
    ["", ...runs.map((run) => `${whole(run.calls)} calls`)],
    [name, ...runs.map(({ peakMb }) => whole(peakMb))],
  ]);
}

export const PARTS = {
  speed,
  workers,
  remote,
  start,
  memory,
  storage,
  simulation,
  server,
  scale,
  edits,
  cold,
};
