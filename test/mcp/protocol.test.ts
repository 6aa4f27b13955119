import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createServer } from "../../src/index.js";
import { Lines } from "../../src/mcp/lines.js";
import { runCli } from "../support/cli.js";

const request = (id, method: string, params?: object) => ({ jsonrpc: "2.0", id, method, params });
const notification = (method: string, params?: object) => request(undefined, method, params);
const HELLO = request("hello", "initialize", {
  protocolVersion: "2025-03-26",
  capabilities: {},
  clientInfo: { name: "raw", version: "0" },
});
const LISTS = ["tools/list", "prompts/list", "resources/list", "resources/templates/list"];

describe("over stdio", () => {
  const huge = { text: "x".repeat(11 * 1024 * 1024) };
  // biome-ignore lint/suspicious/noExplicitAny: tests look into replies freely
  let replies: any[];
  const replyTo = (id) => replies.find((reply) => reply.id === id);
  const batchWith = (id) => replies.find((reply) => reply.some?.((one) => one.id === id));

  beforeAll(async () => {
    const lines = [
      `\ufeff${JSON.stringify(HELLO)}\r`,
      "",
      "not json",
      [],
      request(null, "ping"),
      { id: "no version", method: "ping" },
      request("by position", "ping", [1]),
      { jsonrpc: "2.0", id: null, error: { code: -32700, message: "theirs" } },
      request("unknown", "tools/invent"),
      request("nameless", "tools/call", {}),
      request("no prompt", "prompts/get", { name: "none" }),
      ...LISTS.map((method) => request(method, method, { cursor: "made up" })),
      [request("a", "ping"), notification("notifications/initialized"), 5, request("b", "nope")],
      [notification("notifications/initialized")],
      [request("kept", "ping"), request("dropped", "tools/call", { name: "list_contracts" })],
      notification("notifications/cancelled", { requestId: "dropped" }),
      request("huge", "ping", huge),
      { method: "ping", params: { ...huge, id: 6 }, jsonrpc: "2.0", id: 7 },
      request("last", "ping"),
    ];
    const texts = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line)));
    const { stdout } = await runCli(["serve"], { input: texts.join("\n") });
    replies = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  });

  test("a line may have a byte order mark, CRLF, or at the end no newline", () => {
    expect(replyTo("hello").result.protocolVersion).toBe("2025-03-26");
    expect(replyTo("last").result).toEqual({});
  });

  test("what is no request gets JSON-RPC's error, unless it is a reply", () => {
    const anonymous = replies.filter(({ id }) => id === null);
    expect(anonymous.map(({ error }) => error.code)).toEqual([-32700, -32600, -32600]);
    for (const id of ["no version", "by position"]) expect(replyTo(id).error.code).toBe(-32600);
  });

  test("an unknown method is -32601, and bad params or a made-up cursor -32602", () => {
    expect(replyTo("unknown").error.code).toBe(-32601);
    for (const id of ["nameless", "no prompt", ...LISTS]) {
      expect(replyTo(id).error.code, id).toBe(-32602);
    }
  });

  test("a batch gets one array, without its notifications and cancelled calls", () => {
    const codes = batchWith("a").map(({ id, error }) => [id, error?.code]);
    expect(Object.fromEntries(codes)).toEqual({ a: undefined, b: -32601, null: -32600 });
    expect(batchWith("kept")).toHaveLength(1);
    expect(replies.filter(Array.isArray)).toHaveLength(2);
    expect(replyTo("dropped")).toBeUndefined();
  });

  test("a message past the limit is refused by its id, at either end", () => {
    for (const id of ["huge", 7]) expect(replyTo(id).error.message).toContain("10485760 bytes");
  });
});

test("lines are the same wherever the stream is cut", () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\n")));
  const property = fc.property(texts, fc.integer({ min: 1, max: 9 }), (sent, size) => {
    const bytes = Buffer.from(sent.map((text) => `${text}\n`).join(""));
    const [lines, got] = [new Lines(1000), []];
    for (let at = 0; at < bytes.length; at += size) {
      got.push(...lines.add(bytes.subarray(at, at + size)));
    }
    expect(got).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

describe("over HTTP", () => {
  const server = createServer();
  let url: string;
  beforeAll(async () => {
    url = await server.listen(0);
  });
  afterAll(() => server.close());

  function post(body: object, extra = {}) {
    const accept = "application/json, text/event-stream";
    const headers = { "content-type": "application/json", accept, ...extra };
    return fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  }

  test("only initialize opens a session", async () => {
    expect((await post(HELLO)).headers.has("mcp-session-id")).toBe(true);
    expect((await post(request(1, "ping"))).headers.has("mcp-session-id")).toBe(false);
  });

  test("an unknown revision gets 400, and a request past the limit 413", async () => {
    expect((await post(request(1, "ping"), { "mcp-protocol-version": "1999" })).status).toBe(400);
    expect((await post(request(1, "ping", { text: "x".repeat(5e6) }))).status).toBe(413);
  });
});
