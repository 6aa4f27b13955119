import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startCli } from "../support/cli.js";
import { fixture } from "../support/fixtures.js";
import { fuzzIn } from "../support/fuzz-cli.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";

const NINE = [
  "clear_fuzz_priorities",
  "dump_lcov",
  "execute_sequence",
  "inject_fuzz_transactions",
  "reload_corpus",
  "sample",
  "show_coverage",
  "status",
  "target",
];
const REVISION = "2025-06-18";
const PATIENCE = { timeout: 60_000, interval: 100 };

const folder = scratch();
cpSync(fixture("live/Cellar.sol"), join(folder, "Cellar.sol"));

async function open(url: string) {
  const client = new Client({ name: "cupel-tests", version: "0" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

async function serve(...flags: string[]) {
  const args = ["fuzz", "Cellar.sol", "--server", "0", "--format", "text", ...flags];
  const cli = startCli(args, { cwd: folder, env: { CUPEL_HOME } });
  const [, url] = await cli.says(/listening on (\S+)\n/);

  function post(message: object, headers: Record<string, string> = {}) {
    return fetch(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    });
  }
  /** As a script does it: no handshake, no headers of the protocol, and the reply read as JSON. */
  async function call(name: string, args = {}) {
    const message = { id: 2, method: "tools/call", params: { name, arguments: args } };
    const { result } = await (await post(message, { accept: "*/*" })).json();
    if (result.isError) throw new Error(result.content[0].text);
    return result.content[0].text as string;
  }
  const json = async (name: string, args = {}) => JSON.parse(await call(name, args));
  return { ...cli, url, post, call, json };
}

describe("cupel fuzz --server", () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve("--workers", "1", "--corpus-dir", "corpus");
  });
  afterAll(async () => {
    server.child.kill("SIGINT");
    expect((await server.ended).code).toBe(0);
    expect(server.output.stdout).toContain(
      "echidna_not_robbed: passed, until the campaign was cut",
    );
  });

  test("knows its tests from the first status on, and goes past Echidna's default limit", async () => {
    const first = await server.json("status");
    expect(first).toMatchObject({
      tests_total: 2,
      tests_failed: 0,
      optimization_values: [],
      samples: [],
    });
    const later = await vi.waitUntil(async () => {
      const status = await server.json("status");
      return status.iterations > 50_000 && status;
    }, PATIENCE);
    expect(later.corpus_size).toBeGreaterThan(0);
    expect(later.coverage_points).toBeGreaterThan(0);
    expect(later.iteration_limit).toBeGreaterThan(later.iterations);
    expect(later.time_since_last_coverage_sec).toBeGreaterThanOrEqual(0);
    expect(later.recent_covered_functions).toContain("unlock");
  });

  test("follows Codex through its handshake", async () => {
    const clientInfo = { name: "codex", version: "0" };
    const capabilities = { roots: { listChanged: true } };
    const params = { protocolVersion: REVISION, capabilities, clientInfo };
    const opened = await server.post({ id: 0, method: "initialize", params });
    expect(opened.status).toBe(200);
    expect((await opened.json()).result).toMatchObject({
      protocolVersion: REVISION,
      serverInfo: { name: "cupel" },
      capabilities: { tools: {} },
    });

    const headers = { "mcp-protocol-version": REVISION };
    const noted = await server.post({ method: "notifications/initialized" }, headers);
    expect([noted.status, await noted.text()]).toEqual([202, ""]);
    expect((await fetch(server.url, { headers: { accept: "text/event-stream" } })).status).toBe(
      405,
    );

    const listed = await (await server.post({ id: 1, method: "tools/list" }, headers)).json();
    expect(listed.result.tools.map(({ name }) => name).sort()).toEqual(NINE);
    const call = { id: 2, method: "tools/call", params: { name: "status", arguments: {} } };
    const called = await (await server.post(call, headers)).json();
    expect(JSON.parse(called.result.content[0].text).tests_total).toBe(2);
    const unknown = await (await server.post({ id: 3, method: "no/such" }, headers)).json();
    expect(unknown.error.code).toBe(-32601);
  });

  test("serves the official client Echidna's arguments, and every tool at /mcp/cupel", async () => {
    const [echidna, cupel] = [await open(server.url), await open(`${server.url}/cupel`)];
    const { tools } = await echidna.listTools();
    const taken = tools.map(({ name, inputSchema }) => [
      name,
      Object.keys(inputSchema.properties ?? {}),
    ]);
    expect(Object.fromEntries(taken)).toEqual({
      ...Object.fromEntries(NINE.map((name) => [name, []])),
      execute_sequence: ["transactions", "trace"],
      inject_fuzz_transactions: ["transactions"],
      sample: ["function"],
      show_coverage: ["contract"],
    });
    expect((await echidna.callTool({ name: "status" })).structuredContent).toMatchObject({
      tests_total: 2,
    });
    const { content } = await cupel.callTool({ name: "show_blockers" });
    expect(content[0].text).toMatch(/^1\. Cellar.sol:40 in Cellar.unlock/m);
    await Promise.all([echidna.close(), cupel.close()]);
  });

  test("refuses a page of another origin", async () => {
    const sent = request(server.url, {
      method: "POST",
      headers: { origin: "https://example.com" },
    });
    const [response] = await once(sent.end("{}"), "response");
    expect(response.resume().statusCode).toBe(403);
  });

  test("names its target and marks up its source", async () => {
    expect(await server.call("target")).toMatch(
      /^Contract: Cellar.sol:Cellar\nFunctions:\n- check\(uint8\)\n- credit\(address,uint256\)\n/,
    );
    const marked = await server.call("show_coverage", { contract: "Cellar" });
    expect(marked).toMatch(/^```\nCellar.sol\n/);
    expect(marked).toMatch(/^ 40 \| r +\| +require\(keccak256/m);
    expect(marked).toMatch(/^ 41 \| +\| +opened = true;/m);
    await expect(server.call("show_coverage")).rejects.toThrow("required");
    await expect(server.call("show_coverage", { contract: "Attic" })).rejects.toThrow(
      "No contract by that name",
    );
  });

  test("writes LCOV into the corpus folder, and reads that folder again", async () => {
    const path = /^Wrote LCOV coverage to (.+)\.$/.exec(
      await server.call("dump_lcov"),
    )?.[1] as string;
    expect(dirname(path)).toBe(join(folder, "corpus"));
    expect(readFileSync(path, "utf8")).toContain(`SF:${join(folder, "Cellar.sol")}`);
    expect(await server.call("reload_corpus")).toMatch(
      /^Added 0 of [1-9]\d* transaction sequences from /,
    );
  });

  test("takes, refuses and forgets injections in Echidna's words", async () => {
    const inject = (transactions: string) =>
      server.call("inject_fuzz_transactions", { transactions });
    expect(await inject("credit(0x10, 100);credit(?, ?)")).toBe(
      "Fuzzing that sequence on 1 worker.",
    );
    await expect(inject("nosuchfunction(1)")).rejects.toThrow("No function 'nosuchfunction'");
    await expect(inject("credit(?)")).rejects.toThrow("takes 2 arguments, not 1");
    await expect(inject("not a call sequence")).rejects.toThrow("Could not parse");
    expect(await server.call("clear_fuzz_priorities")).toBe(
      "Cleared injected sequences on 1 worker.",
    );
  });

  test("executes a sequence call by call", async () => {
    const transactions = "credit(0x10, 1000); credit(0x20, 1e30)";
    const run = await server.json("execute_sequence", { transactions, trace: "true" });
    expect(run).toMatchObject({ status: "reverted", failed_tx_index: 2, transaction_count: 2 });
    const [credited, reverted] = run.transactions;
    expect(credited).toMatchObject({
      index: 1,
      call: "credit(0x10,1000)",
      status: "completed",
      result: "Stop",
    });
    // Two fresh slots cost 22,100 each.
    expect(credited.gas_used).toBeGreaterThan(44_200);
    expect(credited.logs[0]).toContain("Credited");
    expect(reverted).toMatchObject({ status: "reverted", result: "ErrorRevert" });
    expect(reverted.logs[0]).toContain("too much");
    expect(run.trace).toMatch(/^Cellar::credit\(.*\n +Ledger::credit\(/);
    await expect(server.call("execute_sequence", { transactions: "credit(?, 1)" })).rejects.toThrow(
      "has to be concrete",
    );
  });

  test("samples a function until it is told to stop", async () => {
    expect(await server.call("sample", { function: "credit" })).toBe(
      "Sampling credit(address,uint256) on 1 worker.",
    );
    const sample = await vi.waitUntil(
      async () => (await server.json("status")).samples.find(({ reverts }) => reverts),
      PATIENCE,
    );
    expect(sample).toMatchObject({ function: "credit(address,uint256)", return_range: null });
    expect(sample.recent_reverts[0]).toContain("too much");
    expect(await server.call("sample", { function: "off" })).toMatch(/^Stopped sampling/);
    expect((await server.json("status")).samples).toEqual([]);
    await expect(server.call("sample", { function: "nosuchfunction" })).rejects.toThrow(
      "No function 'nosuchfunction'",
    );
  });

  test("does not start a second campaign on its port", async () => {
    const { port } = new URL(server.url);
    const { code, stderr } = await fuzzIn(folder, ["Cellar.sol", "--server", port]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`port ${port}: it is in use`)]);
  });
});

test("a client that stops the campaign learns how it ended before the command exits", async () => {
  const server = await serve("--workers", "1", "--test-mode", "assertion");
  await vi.waitUntil(async () => (await server.json("status")).tests_failed > 0, PATIENCE);
  const client = await open(`${server.url}/cupel`);
  const { structuredContent } = await client.callTool({ name: "fuzz_stop" });
  await client.close();
  expect(structuredContent).toMatchObject({ running: false, endedBy: "stop" });
  const { tests } = await server.json("status");
  expect(tests.find(({ name }) => name === "check").status).toBe("solved");
  expect((await server.ended).code).toBe(1);
});
