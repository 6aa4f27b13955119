import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, request } from "node:http";
import { createInterface } from "node:readline";
import {
  Client,
  InMemoryTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createServer, fuzz } from "../../src/index.js";
import { runCli, startCli } from "../support/cli.js";
import { type Connection, connect, eachTransport } from "../support/client.js";
import { startFront } from "../support/node-front.js";

const ADDRESS = "0x0000000000000000000000000000000000001234";
const KEY = "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80";

function initialize(protocolVersion: string) {
  const params = { protocolVersion, capabilities: {}, clientInfo: { name: "raw", version: "0" } };
  return { jsonrpc: "2.0", id: 1, method: "initialize", params };
}

const run = (...args: string[]) => runCli(args);

/** A node that is alive but never answers a real question, and counts those still open. */
async function stallingNode() {
  const open = new Set();
  const node = createHttpServer(async (incoming, response) => {
    const { method } = JSON.parse(String(Buffer.concat(await incoming.toArray())));
    if (method === "eth_chainId") return response.end('{"jsonrpc":"2.0","id":1,"result":"0x1"}');
    open.add(response.on("close", () => open.delete(response)));
  });
  await once(node.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => node.close().closeAllConnections());
  return { url: `http://127.0.0.1:${node.address().port}`, open };
}

eachTransport("the server", (transport) => {
  describe.each([undefined, "2026-07-28"])("to a client of revision %s", (revision) => {
    let cupel: Connection;
    beforeAll(async () => {
      cupel = await connect({ project: ".", transport, revision });
    });
    afterAll(() => cupel.close());

    test("refuses an unknown tool, words wrong arguments as failures, and goes on", async () => {
      await expect(cupel.client.callTool({ name: "read_storag" })).rejects.toMatchObject({
        code: -32602,
        data: { code: "UNKNOWN_TOOL" },
        message: expect.stringContaining(
          "There is no tool read_storag. Did you mean read_storage?",
        ),
      });
      expect(await cupel.fail("read_bytecode", { adress: ADDRESS })).toEqual({
        tool: "read_bytecode",
        code: "INVALID_ARGUMENT",
        message: "Unknown argument adress. Did you mean address?",
      });
      expect((await cupel.fail("read_bytecode")).message).toBe("address is required.");
    });

    test("never repeats a private key", async () => {
      const misuses = [
        { private_key: KEY },
        { privateKey: `0x${KEY}0` },
        { privateKey: [KEY] },
        { from: `0x${KEY}` },
        { from: KEY },
      ];
      for (const misuse of misuses) {
        const failure = await cupel.fail("send_tx", { to: ADDRESS, data: "0x", ...misuse });
        expect(JSON.stringify(failure) + cupel.stderr()).not.toContain(KEY.slice(8, 24));
      }
    });

    test("reports progress, and stops the work when it is cancelled", async () => {
      const steps = [];
      const node = await stallingNode();
      const controller = new AbortController();
      const call = { name: "simulate_tx", arguments: { to: ADDRESS, data: "0x", rpc: node.url } };
      const options = { signal: controller.signal, onprogress: (step) => steps.push(step) };
      const result = cupel.client.callTool(call, options);
      await vi.waitUntil(() => node.open.size > 0 && steps.length > 0, 30_000);
      expect(steps[0]).toEqual({ progress: 1, message: expect.any(String) });

      controller.abort();
      await expect(result).rejects.toThrow();
      await vi.waitUntil(() => node.open.size === 0, 10_000);
      expect((await cupel.fail("read_bytecode")).code).toBe("INVALID_ARGUMENT");
    });
  });
});

describe("over HTTP", () => {
  const server = createServer();
  let url: string;
  beforeAll(async () => {
    url = await server.listen(0);
  });
  afterAll(() => server.close());

  async function send(body, { method = "POST", path = "/mcp", ...extra } = {}) {
    const accept = "application/json, text/event-stream";
    const headers = { "content-type": "application/json", accept, ...extra };
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const [response] = await once(request(url, { method, path, headers }).end(text), "response");
    return [response.statusCode, String(Buffer.concat(await response.toArray()))];
  }

  test("only this machine's pages and names are served", async () => {
    const hello = initialize("2025-06-18");
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect((await send(hello, { origin: "http://localhost:3000" }))[0]).toBe(200);
    expect((await send(hello, { origin: "https://example.com" }))[0]).toBe(403);
    expect((await send(hello, { origin: "null" }))[0]).toBe(403);
    expect((await send(hello, { host: "example.com" }))[0]).toBe(403);
  });

  test("a notification gets 202, a GET 405, another path 404 and broken JSON 400", async () => {
    expect(await send({ jsonrpc: "2.0", method: "notifications/initialized" })).toEqual([202, ""]);
    expect((await send(undefined, { method: "GET" }))[0]).toBe(405);
    expect((await send({}, { path: "/other" }))[0]).toBe(404);
    expect((await send("{"))[0]).toBe(400);
  });

  test("one client's cancellation leaves another's call of the same id running", async () => {
    const calls = [];
    for (const name of ["first", "second"]) {
      const client = new Client({ name, version: "0" });
      await client.connect(new StreamableHTTPClientTransport(new URL(url)));
      onTestFinished(() => client.close());
      const [node, controller] = [await stallingNode(), new AbortController()];
      const call = { name: "read_bytecode", arguments: { address: ADDRESS, rpc: node.url } };
      client.callTool(call, { signal: controller.signal }).catch(() => {});
      await vi.waitUntil(() => node.open.size > 0, 30_000);
      calls.push({ node, controller });
    }
    calls[1].controller.abort();
    await vi.waitUntil(() => calls[1].node.open.size === 0, 10_000);
    expect(calls[0].node.open.size).toBeGreaterThan(0);
  });

  test("a port in use is a bad configuration", async () => {
    expect(await run("serve", "--http", new URL(url).port)).toMatchObject({
      code: 78,
      stderr: expect.stringContaining("it is in use"),
    });
  });
});

describe("the process", () => {
  test("serves the oldest revision, and ends with its client", async () => {
    const { child, ended } = startCli(["serve"]);
    child.stdin.write(`${JSON.stringify(initialize("2024-11-05"))}\n`);
    const [line] = await once(createInterface(child.stdout), "line");
    expect(JSON.parse(line).result).toMatchObject({
      protocolVersion: "2024-11-05",
      serverInfo: { name: "cupel" },
      capabilities: { tools: {} },
    });
    child.stdin.end();
    expect((await ended).code).toBe(0);
  });

  test("answers what was piped in before it ends", async () => {
    const requests = [initialize("2025-11-25"), { jsonrpc: "2.0", id: 2, method: "tools/list" }];
    const input = requests.map((message) => `${JSON.stringify(message)}\n`).join("");
    const { code, stdout } = await runCli(["serve"], { input });
    const replies = stdout.trim().split("\n");
    expect(replies.map((line) => JSON.parse(line).id)).toEqual([1, 2]);
    expect(code).toBe(0);
  });

  test("ends on a signal, with a call in flight", async () => {
    const cupel = await connect({ project: "." });
    onTestFinished(() => cupel.close());
    const node = await stallingNode();
    const call = cupel.call("read_bytecode", { address: ADDRESS, rpc: node.url });
    await vi.waitUntil(() => node.open.size > 0, 30_000);
    process.kill(cupel.pid, "SIGTERM");
    await expect(call).rejects.toThrow(/closed/i);
  });

  test.each([
    [["--tools", "sorce"], "Did you mean source?"],
    [["--compat", "anvil"], "Did you mean anvil-tools?"],
    [["--project", "no such folder"], "does not exist"],
    [["--http", "80a"], "takes a port"],
    [["--rpc", "localhost:8545/SECRET"], "must be an http"],
    [["--rpc", "http://127.0.0.1:1", "--fork", "mainnet"], "only one"],
  ])("exits 78 on %j, with one line", async (flags, words) => {
    const { code, stdout, stderr } = await run("serve", ...flags);
    expect([code, stdout]).toEqual([78, ""]);
    expect(stderr).toMatch(/^cupel: .*\n$/);
    expect(stderr).toContain(words);
    expect(stderr).not.toContain("SECRET");
  });

  test("prints help and its version, and exits 2 on wrong usage", async () => {
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    expect(await run("--version")).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
    expect(await run("--help")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Examples/),
    });
    expect(await run("serv")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/mean serve/),
    });
  });

  test("is quiet when nobody reads its output", async () => {
    const { child, ended } = startCli(["--help"]);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });
});

test("a server made by a program refuses what it leaves out, and ends with its client", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = createServer({ readOnly: true });
  await server.connect(far);
  const client = new Client({ name: "program", version: "0" });
  await client.connect(near);
  const call = client.callTool({ name: "send_tx", arguments: { to: ADDRESS } });
  await expect(call).rejects.toThrow("left out by --read-only");
  await client.close();
  await server.closed;
});

test("an error that advises a tool which the server leaves out says so", async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const node = await startFront(({ error }) => error(-32601, "no such method"));
  const server = createServer({ compat: "anvil-tools", rpc: node.url });
  await server.connect(far);
  const client = new Client({ name: "program", version: "0" });
  await client.connect(near);
  const { content } = await client.callTool({ name: "create_snapshot", arguments: {} });
  await client.close();
  await node.stop();
  expect(content[0].text).toContain("Here fork_chain is left out by --compat.");
});

test("the library refuses an option that it does not know", async () => {
  expect(() => createServer({ readonly: true })).toThrow("Did you mean readOnly?");
  await expect(fuzz({ testLimit: 10 })).rejects.toThrow("such as testLimit go in config");
});
