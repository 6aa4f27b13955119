// Faults of the machine. Those of a node, and of a campaign's workers, have their own files.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { BUNDLED_VERSION } from "../../src/project/compiler/versions.js";
import { runCli, startCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { fixture } from "../support/fixtures.js";
import { fuzzIn } from "../support/fuzz-cli.js";
import { CUPEL_HOME, scratch, withoutWarmSolc, write } from "../support/scratch.js";

const VAULT = {
  "Vault.sol": readFileSync(new URL("../../examples/demo/Vault.sol", import.meta.url)),
};
const PRELOAD = `--require ${JSON.stringify(fixture("faults.cjs"))}`;
const FUZZ = ["fuzz", "Vault.sol", "--json", "--workers", "1", "--seed", "1"];
const BRIEF = { testLimit: 2000, workers: 1, seed: 1 };
const CREATION = { data: "0x00" };
const isPosix = process.platform !== "win32";

/** Every write fails, as on a full disk, though files and folders can still be made. */
const FULL = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"];
/** Root gives up its right to write where a folder's mode forbids it. */
const OBEYING = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : ["env"];

async function run(launcher: string[], cwd: string, args: string[], env = {}) {
  const ended = await runCli(args, { launcher, cwd, env: { CUPEL_HOME, ...env } });
  return { ...ended, json: ended.stdout && JSON.parse(ended.stdout) };
}

function filesUnder(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((file) => join(file.parentPath, file.name));
}

/** For one test. */
function lock(...folders: string[]) {
  for (const folder of folders) chmodSync(folder, 0o555);
  onTestFinished(() => {
    for (const folder of folders) chmodSync(folder, 0o755);
  });
}

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

// This fills the cache of compiles that most tests share.
beforeAll(async () => {
  write(join(CUPEL_HOME, "project"), VAULT);
  await fuzzIn(join(CUPEL_HOME, "project"), ["Vault.sol"]);
});

describe.each([
  ["full", FULL, () => {}, "EFBIG: file too large"],
  ["read-only", OBEYING, lock, "EACCES: permission denied"],
])("on a %s disk", (kind, launcher, spoil, cause) => {
  const works = isPosix && spawnSync(launcher[0], [...launcher.slice(1), "true"]).status === 0;
  const testIfPossible = test.skipIf(!works && !process.env.CUPEL_NO_SKIPS);

  testIfPossible(
    "a campaign gives its verdict, and says that its corpus is not saved",
    async () => {
      const [project, corpus] = [scratch(VAULT), scratch()];
      spoil(project, corpus);
      const { code, json } = await run(launcher, project, [...FUZZ, "--corpus-dir", corpus]);
      expect([code, json.tests[0].status]).toEqual([1, "solved"]);
      expect(json.warnings.join()).toMatch(new RegExp(`Could not write .*${cause}`));
      expect(json.notes.join()).not.toContain("Wrote");
      expect(filesUnder(corpus)).toEqual([]);
    },
  );

  testIfPossible.each([
    ["--junit", "junit.xml"],
    ["--sarif", "cupel.sarif"],
  ])("%s is refused before the campaign", async (flag, name) => {
    const project = scratch({ ...VAULT, [name]: "an earlier pass" });
    spoil(project);
    const { code, json } = await run(launcher, project, [...FUZZ, flag, name]);
    expect([code, json.error]).toEqual([2, expect.stringContaining(cause)]);
    if (kind === "full") expect(readdirSync(project)).toEqual(["Vault.sol"]);
  });

  testIfPossible("a server answers, and names each file that it cannot write", async () => {
    const [project, caches] = [scratch(VAULT), scratch()];
    spoil(project, caches);
    const server = await connect({
      project,
      launcher,
      env: { CUPEL_HOME: "", XDG_CACHE_HOME: caches },
    });
    onTestFinished(server.close);
    const { address } = await server.call("deploy_contract", { contract: "Vault" });
    const call = { to: address, function: "claim" };
    const { revertReason, simulationId, notes } = await server.call("simulate_tx", call);
    expect([revertReason, simulationId]).toEqual(["nothing is ready", undefined]);
    expect(notes.join()).toMatch(new RegExp(`was not saved.*${cause}`));

    await server.call("fuzz_start", { contract: "Vault", config: BRIEF });
    for (const [tool, args] of [
      ["simulate_tx", { ...call, html: true }],
      ["scaffold_verification", { address, output: "vault.verify.ts" }],
      ["dump_lcov", {}],
    ] as const) {
      const failure = { code: "WRITE_ERROR", message: expect.stringContaining(cause) };
      expect(await server.fail(tool, args)).toMatchObject(failure);
    }
    expect([...filesUnder(project), ...filesUnder(caches)]).toEqual([join(project, "Vault.sol")]);
  });

  testIfPossible("no part of a package is generated", async () => {
    const [project, output] = [scratch({ "abi.json": '["function total() view"]' }), scratch()];
    spoil(output);
    // There is room for every file but the last.
    const roomy = launcher.map((word) => word.replace("-f 0", "-f 64"));
    const { code, json } = await run(roomy, project, [
      "generate",
      "abi.json",
      "-o",
      output,
      "--json",
    ]);
    expect([code, json.error.message]).toEqual([2, expect.stringContaining(cause)]);
    expect(filesUnder(output)).toEqual([]);
  });
});

test.skipIf(!isPosix)(
  "a page that finds no room keeps the old one, and hides no finding",
  async () => {
    const project = scratch({ ...VAULT, "report.html": "old" });
    const { code, json, stderr } = await run(FULL, project, [...FUZZ, "--html", "report.html"]);
    expect([code, json.tests[0].status, json.htmlPath]).toEqual([1, "solved", undefined]);
    expect(stderr).toMatch(/Could not write .*report\.html/);
    expect(readFileSync(join(project, "report.html"), "utf8")).toBe("old");
  },
);

test("after SIGKILL in mid-write the corpus is whole, and the draft goes once it is old", async () => {
  const [project, corpus] = [scratch(VAULT), scratch()];
  const env = { NODE_OPTIONS: PRELOAD, KILL_IN_FOLDER: join(corpus, "coverage") };
  const flags = ["--corpus-dir", corpus];
  expect((await run([], project, [...FUZZ, ...flags], env)).json).toBe("");
  const drafts = filesUnder(corpus).filter((path) => path.endsWith(".tmp"));
  expect(drafts).toHaveLength(1);
  const [abandoned] = drafts;
  const inUse = abandoned.replace(/.{8}\.tmp$/, "00000000.tmp");
  const notOurs = join(corpus, "coverage", "notes.tmp");
  for (const path of [inUse, notOurs]) writeFileSync(path, "");
  for (const path of [abandoned, notOurs]) utimesSync(path, 0, 0);

  const { report } = await fuzzIn(project, ["Vault.sol", ...flags]);
  expect(report.notes).toContain("Replaying 2 saved sequences.");
  expect([abandoned, inUse, notOurs].map(existsSync)).toEqual([false, true, true]);
});

test("corrupt corpus entries are named and left, and the others are replayed", async () => {
  const [project, corpus] = [scratch(VAULT), scratch()];
  await fuzzIn(project, ["Vault.sol", "--corpus-dir", corpus]);
  const [reproducer] = filesUnder(join(corpus, "reproducers")).filter((path) =>
    path.endsWith(".txt"),
  );
  const whole = readFileSync(reproducer);
  const broken = {
    "coverage/1.txt": whole.subarray(0, whole.length / 2),
    "coverage/2.txt": Buffer.alloc(100),
    "coverage/3.txt": "",
    "coverage/4.txt": '[{"call": null}]',
  };
  write(corpus, broken);
  const { report } = await fuzzIn(project, [
    "Vault.sol",
    "--corpus-dir",
    corpus,
    "--test-limit",
    "1",
  ]);
  expect(report.tests[0].status).toBe("solved");
  for (const [name, content] of Object.entries(broken)) {
    expect(report.notes.join()).toContain(name);
    expect(readFileSync(join(corpus, name))).toEqual(Buffer.from(content));
  }
});

test("two servers that start together on one project lose nothing of each other's", async () => {
  const project = scratch(VAULT);
  const env = { CUPEL_HOME: "", XDG_CACHE_HOME: scratch() };
  const servers = await Promise.all([connect({ project, env }), connect({ project, env })]);
  for (const server of servers) onTestFinished(server.close);
  const both = (tool: string, args = {}) =>
    Promise.all(servers.map((server) => server.call(tool, args)));

  const saved = await Promise.all([1, 2, 3].map(() => both("simulate_tx", CREATION)));
  const ids = saved.flat().map(({ simulationId }) => simulationId);
  for (const simulationId of ids) await both("get_simulation", { simulationId });
  for (const { simulations } of await both("list_simulations")) expect(simulations).toHaveLength(6);

  await both("fuzz_start", { contract: "Vault", config: { ...BRIEF, corpusDir: "corpus" } });
  for (const status of await both("fuzz_status", { waitSeconds: 100 })) {
    expect(status).toMatchObject({
      tests: [{ status: "solved" }],
      warnings: expect.not.arrayContaining([expect.stringMatching(/write/)]),
    });
  }
  const dumps = await Promise.all([both("dump_lcov"), both("dump_lcov")]);
  expect(new Set(dumps.flat().map(({ path }) => path)).size).toBe(4);
});

describe("a thread that crashes fails its call, and the next call works:", () => {
  const crashFile = join(CUPEL_HOME, "crash.json");
  const source = "contract One { function test_holds() external {} }";
  let server: Connection;
  beforeAll(async () => {
    const env = {
      CUPEL_HOME,
      NODE_OPTIONS: PRELOAD,
      CRASH_FILE: crashFile,
      PATH: withoutWarmSolc(),
    };
    server = await connect({ project: join(CUPEL_HOME, "project"), env });
    await server.call("fuzz_start", { contract: "Vault", config: BRIEF });
  });
  afterAll(() => server.close());

  test.each([
    ["compiler/soljson-worker.js", "exits", "run_test", { source }, /solc .* crashed/],
    ["forge-test/worker.js", "exits", "run_test", { source }, /engine stopped.*code 9/],
    ["simulation/worker.js", "throws", "simulate_tx", CREATION, /engine stopped: unreachable/],
    ["simulation/worker.js", "exits", "simulate_tx", CREATION, /engine stopped.*code 9/],
    ["fuzz/replay/main.js", "exits", "execute_sequence", { transactions: "claim()" }, /code 9/],
  ])("%s %s", async (entry, crash, tool, args, words) => {
    writeFileSync(crashFile, JSON.stringify({ entry, crash }));
    expect((await server.fail(tool, args)).message).toMatch(words);
    await server.call(tool, args);
  });
});

describe.skipIf(!isPosix)(
  "a client that vanishes with Anvil, a campaign and a compile running",
  () => {
    const request = (id: number, name: string, args: object) =>
      JSON.stringify({
        jsonrpc: "2.0",
        id,
        method: "tools/call",
        params: { name, arguments: args },
      });
    const ENDLESS = { testMode: "exploration", testLimit: 1e12, workers: 1 };
    const OPENING = [
      request(1, "read_account", { address: `0x${"1".repeat(40)}` }),
      request(2, "fuzz_start", { contract: "Vault", config: ENDLESS }),
      request(3, "execute_sequence", { transactions: "claim()" }),
    ];
    const COMPILE = request(4, "deploy_contract", { source: "contract Slow {}" });

    /** The server leads a group of processes. Its solc says who it is, and never finishes. */
    function start(...flags: string[]) {
      const [bin, temporary] = [scratch(), scratch()];
      const pidFile = join(bin, "pid");
      const solc = `#!/bin/sh
if [ "$1" = --version ]; then echo "Version: ${BUNDLED_VERSION}+commit.0"; exit; fi
grep -q Slow || exit 1
echo $$ > "${pidFile}"; exec sleep 600`;
      writeFileSync(join(bin, "solc"), solc, { mode: 0o755 });
      const env = {
        CUPEL_HOME,
        TMPDIR: temporary,
        PATH: bin + delimiter + process.env.PATH,
      };
      const cwd = join(CUPEL_HOME, "project");
      const { child } = startCli(["serve", ...flags], {
        cwd,
        env,
        detached: true,
      });
      const exit = once(child, "exit");
      onTestFinished(() => void (isRunning(-child.pid) && process.kill(-child.pid, "SIGKILL")));
      return {
        child,
        solcPid: () =>
          vi.waitUntil(() => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")), 60_000),
        async expectNothingLeft() {
          expect(await exit).toEqual([0, null]);
          await vi.waitUntil(() => !isRunning(-child.pid), 30_000);
          expect(readdirSync(temporary)).toEqual([]);
        },
      };
    }

    test("over stdio leaves no process and no temporary file", async () => {
      const { child, solcPid, expectNothingLeft } = start();
      const replies = createInterface(child.stdout);
      for (const line of OPENING) {
        child.stdin.write(`${line}\n`);
        expect((await once(replies, "line"))[0]).toContain("structuredContent");
      }
      child.stdin.write(`${COMPILE}\n`);
      await solcPid();
      for (const pipe of child.stdio) pipe.destroy();
      await expectNothingLeft();
    });

    test("over HTTP ends its call, and leaves the rest to the next client", async () => {
      const { child, solcPid, expectNothingLeft } = start("--http", "0");
      const [url] = /http:\S+/.exec((await once(createInterface(child.stderr), "line"))[0]);
      const headers = {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      };
      const post = async (body: string, signal?: AbortSignal) =>
        (await fetch(url, { method: "POST", headers, body, signal })).text();
      for (const body of OPENING) expect(await post(body)).toContain("structuredContent");

      const client = new AbortController();
      post(COMPILE, client.signal).catch(() => {});
      const solc = await solcPid();
      client.abort();
      await vi.waitUntil(() => !isRunning(solc), 30_000);
      expect(await post(request(5, "fuzz_status", {}))).toContain('"running":true');
      child.kill();
      await expectNothingLeft();
    });
  },
);
