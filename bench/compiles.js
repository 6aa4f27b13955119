// What compiling costs: an edit of an inline test on a running server, and a cold start of a campaign.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { copyProject } from "./checkout.js";
import { CUPEL, forge } from "./fuzzers.js";
import { measure, readCpuSeconds } from "./measure.js";
import { UNISWAP } from "./project.js";
import { median, printTable } from "./table.js";

const EDITS = 5;
/** A new process for each edit has nothing to warm up. */
const FORGE_EDITS = 1;

export const EDITED = {
  morpho: { name: "Morpho", solc: "0.8.19", profile: "no_via_ir" },
  "morpho-ir": { name: "Morpho", solc: "0.8.19", profile: "default" },
  uniswap: { name: "Uniswap", solc: "0.8.26", profile: "debug" },
};

const seconds = (value) => value.toFixed(1);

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
      const before = readCpuSeconds(transport.pid).all;
      const request = { name: "run_test", arguments: { source: getVersion(edit) } };
      const result = await client.callTool(request, { timeout: 3_600_000, onprogress: () => {} });
      if (result.structuredContent?.passed !== 1) throw new Error(result.content[0].text);
      used.push(readCpuSeconds(transport.pid).all - before);
    }
    return used;
  } finally {
    await client.close();
  }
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
