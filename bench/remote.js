// A worker that joins through Valkey or Redis: its speed beside a local one's, and its traffic.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { BLOCK_MS } from "../dist/fuzz/distributed/mailbox.js";
import { paceFor } from "../dist/fuzz/distributed/protocol.js";
import { CUPEL, runCupel } from "./fuzzers.js";
import { measure } from "./measure.js";
import { percent, printTable, whole } from "./table.js";

const POOL_SIZES = [1, 100, 1000];
const ALONE_MS = 3000;
/** A read that times out is followed by a renewal of the mailbox, and a new read. */
const COMMANDS_PER_WAKE = 2;

async function startServer(program, root) {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const flags = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", root, "--save", ""];
  const server = spawn(program, flags, { stdio: "ignore" });
  process.on("exit", () => server.kill());
  const client = new Redis(port, "127.0.0.1", { protocol: 2 }).on("error", () => {});
  await client.ping();
  return { url: `redis://127.0.0.1:${port}`, client, server };
}

/** Gives a function that tells the server's bytes and commands since it was last called. */
async function meter(client) {
  const read = async () => {
    const info = await client.info("stats");
    const field = (name) => Number(new RegExp(`${name}:(\\d+)`).exec(info)[1]);
    const bytes = field("total_net_input_bytes") + field("total_net_output_bytes");
    const commands = field("total_commands_processed");
    return { bytes, commands, at: performance.now(), ownBytes: info.length };
  };
  let last = await read();
  return async () => {
    const before = last;
    last = await read();
    return {
      bytes: last.bytes - before.bytes - before.ownBytes,
      commands: last.commands - before.commands - 1,
      seconds: (last.at - before.at) / 1000,
    };
  };
}

async function runRemotely({ url, client }, root, contract, seconds) {
  const flags = ["--contract", contract, "--workers", "0", "--seq-len", "100", "--seed", "1"];
  flags.push("--json", "--test-limit", `${Number.MAX_SAFE_INTEGER}`, "--redis", url);
  const [campaign, working] = [new AbortController(), new AbortController()];
  const cupel = (args, { signal }) =>
    measure([process.execPath, CUPEL, ...args], { cwd: root, signal });
  const coordinator = cupel(["fuzz", root, ...flags], campaign);
  while (!(await client.exists("cupel:campaigns"))) await Promise.race([sleep(100), coordinator]);

  const since = await meter(client);
  const alone = await sleep(ALONE_MS).then(since);
  const worker = cupel(["worker", "--redis", url, "--workers", "1"], working);
  const joining = await sleep(500 * seconds).then(since);
  const steady = await sleep(500 * seconds).then(since);
  working.abort();
  const { cpuSeconds } = await worker;
  campaign.abort();
  const { calls } = JSON.parse((await coordinator).stdout).stats;
  const rate = (field) => steady[field] / steady.seconds - alone[field] / alone.seconds;
  return {
    calls,
    cpuSeconds,
    joiningBytes: joining.bytes,
    bytes: rate("bytes"),
    commands: rate("commands"),
  };
}

/** A larger pool reports less often. Every other cost of a worker is taken as measured. */
function getLoad(workers, { joiningBytes, bytes, commands }) {
  const pace = paceFor(workers);
  const share = paceFor(1) / pace;
  const waking = pace > BLOCK_MS ? (COMMANDS_PER_WAKE * 1000) / BLOCK_MS : 0;
  const perWorker = commands * share + waking;
  return [
    whole(workers),
    `${pace / 1000}`,
    ((workers * perWorker * bytes) / commands / 1000).toFixed(1),
    whole(workers * perWorker),
    ((workers * joiningBytes) / 1e6).toFixed(2),
  ];
}

export async function remote({ root, workloads: [name], seconds }) {
  const program = ["valkey-server", "redis-server"].find(
    (candidate) => spawnSync(candidate, ["--version"]).status === 0,
  );
  if (!program) return console.error("Skipping remote: it needs valkey-server or redis-server.");
  const started = await startServer(program, root);
  try {
    const local = await runCupel(root, name, { seconds });
    const far = await runRemotely(started, root, name, seconds);
    const [here, there] = [local, far].map(({ calls, cpuSeconds }) => calls / cpuSeconds);
    printTable(`Calls per CPU-second (one thread, ${seconds} s, the whole process)`, [
      ["", "cupel fuzz", "cupel worker", "kept"],
      [name, whole(here), whole(there), percent(there / here)],
    ]);
    printTable("Traffic at the server, in and out (one worker measured, the others computed)", [
      ["workers", "s between reports", "kB/s", "commands/s", `MB in the first ${seconds / 2} s`],
      ...POOL_SIZES.map((workers) => getLoad(workers, far)),
    ]);
  } finally {
    started.client.disconnect();
    started.server.kill();
  }
}
