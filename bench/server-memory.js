// The server's memory over many calls of every kind, on each transport.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { printTable, whole } from "./table.js";

const SAMPLES = 10;
/** Of a hundred calls: `round` makes nine times ten, and ten more. */
const PASSES = 9;
const ROUND = 100;
const MB = 1024 * 1024;

const getPath = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export async function serverMemory({ root, toolCalls }) {
  const project = join(root, "served");
  mkdirSync(project);
  // So that it is not taken for a part of the Foundry project around it.
  writeFileSync(join(project, "package.json"), "{}");
  copyFileSync(getPath("../examples/demo/Vault.sol"), join(project, "Vault.sol"));
  const probe = ["--expose-gc", "--import", new URL("memory-probe.js", import.meta.url).href];
  const args = [...probe, getPath("../bin/cupel.js"), "serve", "--project", project];
  for (const [name, start] of Object.entries({ stdio: overStdio, HTTP: overHttp })) {
    console.error(`Making ${whole(toolCalls)} calls over ${name}…`);
    const server = await start(args, { CUPEL_HOME: join(project, `.${name}`) });
    try {
      print(name, await soak(server, Math.ceil(toolCalls / ROUND)));
    } finally {
      await server.stop();
    }
  }
}

async function soak(server, rounds) {
  const call = async (name, args, { fails = false } = {}) => {
    const options = { timeout: 120_000, onprogress: () => {} };
    const result = await server.client.callTool({ name, arguments: args }, options);
    if (Boolean(result.isError) !== fails) throw new Error(`${name}: ${result.content[0].text}`);
    return result.structuredContent;
  };
  const { address } = await call("deploy_contract", { contract: "Vault" });
  const samples = [];
  for (let done = 1; done <= rounds; done++) {
    await round(call, address, done);
    if (done % Math.ceil(rounds / SAMPLES) !== 0 && done !== rounds) continue;
    process.kill(server.pid(), "SIGUSR2");
    samples.push({ calls: done * ROUND, ...JSON.parse(await server.heard(/^memory (.*)/)) });
  }
  return samples;
}

/** Addresses, amounts and sources differ from round to round, so that no cache is spared. */
async function round(call, to, number) {
  const { snapshotId } = await call("create_snapshot", {});
  const source = `import "Vault.sol"; contract Round${number} is Vault {}`;
  const config = { testLimit: 5000, workers: 1, seed: number };
  await call("fuzz_start", { contract: `Round${number}`, source, config });
  await call("fuzz_status", { waitSeconds: 100 });
  let txHash;
  for (let pass = 0; pass < PASSES; pass++) {
    const value = number * ROUND + pass;
    const stranger = `0x${`${value}`.padStart(40, "a")}`;
    ({ txHash } = await call("send_tx", { to, function: "deposit", value }));
    await call("simulate_tx", { to, function: "deposit", value, includeStateDiff: true });
    await call("simulate_tx", { to, from: stranger, function: "requestWithdrawal", args: [value] });
    await call("read_storage", { address: to, variable: `balanceOf.${stranger}` });
    await call("read_account", { address: stranger });
    await call("read_source", { path: "Vault.sol" });
    await call("search_source", { query: `${value}` });
    await call("execute_sequence", { transactions: `deposit() with ${value} wei; claim()` });
    await call("send_tx", { to, function: `missing${value}` }, { fails: true });
    await call("read_account", { [`unknown${value}`]: 1 }, { fails: true });
  }
  const { simulationId } = await call("trace_transaction", { txHash });
  await call("get_simulation", { simulationId });
  await call("list_simulations", {});
  await call("read_events", { address: to });
  await call("inspect_contract", { address: to });
  await call("show_coverage", { contract: "Vault" });
  // Every other round stays on the chain, which so grows.
  await (number % 2 === 0 ? call("revert_snapshot", { snapshotId }) : call("list_contracts", {}));
}

function print(transport, samples) {
  const row = (title, toBytes) => [title, ...samples.map((s) => (toBytes(s) / MB).toFixed(1))];
  printTable(`The server's MB after so many mixed calls over ${transport} (garbage collected)`, [
    ["", ...samples.map(({ calls }) => whole(calls))],
    row("heap", ({ heapUsed }) => heapUsed),
    row("buffers", ({ external }) => external),
    row("resident, with threads", ({ rss }) => rss),
  ]);
}

async function overStdio(args, env) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    env,
    stderr: "pipe",
  });
  const heard = listenTo(transport.stderr);
  const client = await connect(transport);
  return { client, heard, pid: () => transport.pid, stop: () => client.close() };
}

async function overHttp(args, env) {
  const child = spawn(process.execPath, [...args, "--http", "0"], {
    env: { ...process.env, ...env },
  });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const heard = listenTo(child.stderr);
  const url = new URL(await heard(/listening on (\S+)/));
  const client = await connect(new StreamableHTTPClientTransport(url));
  const stop = async () => {
    await client.close();
    child.kill();
    await exited;
  };
  return { client, heard, pid: () => child.pid, stop };
}

async function connect(transport) {
  const client = new Client({ name: "cupel-bench", version: "1" });
  await client.connect(transport);
  return client;
}

/** Gives a function that waits for a line of the log. Any other line is shown. */
function listenTo(stream) {
  const lines = on(createInterface(stream), "line", { close: ["close"] });
  return async (pattern) => {
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error("The server has ended.");
      const found = pattern.exec(value[0]);
      if (found) return found[1];
      console.error(value[0]);
    }
  };
}
