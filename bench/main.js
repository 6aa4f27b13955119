// Measures cupel beside forge, in one run on one machine.
import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { foundryBinary } from "../dist/chain/foundry-binary.js";
import { messageOf } from "../dist/errors.js";
import { PARTS, prepare, WORKLOADS } from "./parts.js";
import { layOutProject } from "./project.js";

const USAGE = `Usage: npm run bench -- [options]
  --parts LIST      of ${Object.keys(PARTS)} (all)
  --workloads LIST  of ${WORKLOADS} (all); parts other than speed take the first
  --seconds N       the length of each timed campaign (20)
  --calls N         the length of the long campaign whose memory is measured (100000000)`;

function parseOptions() {
  const names = ["parts", "workloads", "seconds", "calls"];
  const options = Object.fromEntries(names.map((name) => [name, { type: "string" }]));
  const { values } = parseArgs({ options: { ...options, help: { type: "boolean" } } });
  return {
    help: values.help,
    parts: parseList(values.parts, Object.keys(PARTS)),
    workloads: parseList(values.workloads, WORKLOADS),
    seconds: parseCount(values.seconds ?? "20"),
    calls: parseCount(values.calls ?? "100000000"),
  };
}

function parseList(list, known) {
  const chosen = list?.split(",") ?? known;
  const unknown = chosen.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}".\n${USAGE}`);
  return chosen;
}

function parseCount(digits) {
  if (!/^[1-9]\d*$/.test(digits))
    throw new Error(`"${digits}" is no whole number from 1 up.\n${USAGE}`);
  return Number(digits);
}

function describeMachine() {
  const { stdout } = spawnSync(foundryBinary("forge"), ["--version"], { encoding: "utf8" });
  const forge = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  return `${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}, forge ${forge}`;
}

async function main() {
  const options = parseOptions();
  if (options.help) return console.log(USAGE);
  if (process.platform === "win32") throw new Error("The benchmark needs a POSIX shell. Use WSL.");

  const root = realpathSync(mkdtempSync(join(tmpdir(), "cupel-bench-")));
  process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  process.on("SIGINT", () => process.exit(130));

  console.log(describeMachine());
  console.error("Compiling…");
  layOutProject(root);
  await prepare({ root, ...options });
  for (const part of options.parts) await PARTS[part]({ root, ...options });
}

try {
  await main();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
