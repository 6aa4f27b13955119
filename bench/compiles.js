// What compiling costs: an edit of an inline test on a running server, and a cold start of a campaign.
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { downloadSolc } from "../dist/project/compiler/download.js";
import { downloadedSolcPath, installedCompilers } from "../dist/project/compiler/installed.js";
import { CUPEL, forge } from "./fuzzers.js";
import { measure } from "./measure.js";
import { installSolc, UNISWAP } from "./project.js";
import { printTable } from "./table.js";

const EDITS = 5;
/** A new process for each edit has nothing to warm up. */
const FORGE_EDITS = 1;
const LEFT_OUT = [".git", ".cupel", "out", "cache", "corpus", "node_modules"];
/** Of the times in /proc. */
const TICKS_PER_SECOND = 100;

export const EDITED = {
  morpho: { name: "Morpho", solc: "0.8.19", profile: "no_via_ir" },
  "morpho-ir": { name: "Morpho", solc: "0.8.19", profile: "default" },
  uniswap: { name: "Uniswap", solc: "0.8.26", profile: "debug" },
};

const seconds = (value) => value.toFixed(1);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function edits({ root, edited, morpho, cupel = CUPEL, withForge }) {
  if (process.platform !== "linux") return console.error("The part edits needs Linux's /proc.");
  const rows = [["", "first run", "second", `median of ${EDITS} edits`, "forge, an edit"]];
  for (const { name, solc, profile } of edited.map((key) => EDITED[key])) {
    const folder = name === "Morpho" ? morpho : UNISWAP;
    if (!folder) continue;
    console.error(`Editing a test of ${name}, profile ${profile}…`);
    const project = await copyProject(root, folder, solc);
    const test = readFileSync(new URL(`edits/${name}.sol`, import.meta.url), "utf8");
    const getVersion = (edit) => test.replace("AMOUNT = 1000", `AMOUNT = ${1000 + edit}`);
    const env = { FOUNDRY_PROFILE: profile };
    const [first, ...later] = await editOnServer(cupel, project, getVersion, env);
    const theirs = withForge ? seconds(await editUnderForge(project, getVersion, env)) : "";
    rows.push([`${name}, ${profile}`, ...[first, later[0], median(later)].map(seconds), theirs]);
  }
  printTable("CPU seconds to compile and run a test", rows);
}

async function editOnServer(cupel, project, getVersion, env) {
  const args = [cupel, "serve", "--project", project];
  const transport = new StdioClientTransport({ command: process.execPath, args, env });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);
  try {
    const used = [];
    for (let edit = 0; edit <= EDITS; edit++) {
      const before = readCpuSeconds(transport.pid);
      const request = { name: "run_test", arguments: { source: getVersion(edit) } };
      const result = await client.callTool(request, { timeout: 3_600_000, onprogress: () => {} });
      if (result.structuredContent?.passed !== 1) throw new Error(result.content[0].text);
      used.push(readCpuSeconds(transport.pid) - before);
    }
    return used;
  } finally {
    await client.close();
  }
}

/** Of all the threads of a running process, and of its children that have ended. */
function readCpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

async function editUnderForge(project, getVersion, env) {
  let used;
  for (let edit = 0; edit <= FORGE_EDITS; edit++) {
    writeFileSync(join(project, "test/Proof.t.sol"), getVersion(edit));
    used = await forge(project, ["test", "--match-path", "test/Proof.t.sol"], { env });
  }
  return used.cpuSeconds;
}

export async function cold({ root, aave, cupel = CUPEL, withForge }) {
  if (!aave) return console.error("The part cold needs --aave.");
  console.error("Starting a campaign on Aave with no cache…");
  const project = await copyProject(root, aave, "0.8.28");
  const flags = [
    "--contract",
    "CryticTester",
    "--config",
    "echidna.yaml",
    "--test-limit",
    "1",
    "--workers",
    "1",
  ];
  // One call leaves most tests without a verdict, so only the report tells that the campaign ran.
  const command = [process.execPath, cupel, "fuzz", ".", ...flags, "--format", "json"];
  const ours = await measure(command, { cwd: project, statuses: [0, 1, 2] });
  if (!/"calls":\s*[1-9]/.test(ours.stdout))
    throw new Error(`No campaign ran: ${ours.stdout}${ours.stderr}`);
  const runs = [["cupel fuzz, one call", ours]];
  if (withForge)
    runs.push(["forge build", await forge(project, ["build", "tests/recon/CryticTester.sol"])]);
  printTable("A cold start on Aave", [
    ["", "CPU seconds", "clock seconds"],
    ...runs.map(([name, used]) => [name, seconds(used.cpuSeconds), seconds(used.seconds)]),
  ]);
}

/** Without what was built before, and with the compiler at hand, so that no measured run downloads it. */
async function copyProject(root, folder, version) {
  const project = mkdtempSync(join(root, "project-"));
  const filter = (path) => path === folder || !LEFT_OUT.includes(basename(path));
  cpSync(folder, project, { recursive: true, filter });
  // Only this file can turn ffi off. Its programs are not to be run.
  const config = readFileSync(join(project, "foundry.toml"), "utf8");
  writeFileSync(join(project, "foundry.toml"), config.replace(/^ffi = true$/m, "ffi = false"));
  const builds = (await installedCompilers(project)).filter((solc) => solc.version === version);
  if (builds.some(({ kind }) => kind === "native"))
    console.error(
      `cupel will use your native solc ${version} and forge npm's: do not compare them.`,
    );
  if (!builds.some(({ path }) => path === downloadedSolcPath(version)))
    await downloadSolc(version, project, {});
  installSolc(project, version);
  return project;
}
