import { gzipSync } from "node:zlib";
import { afterEach, expect, test } from "vitest";
import { Node } from "../../src/chain/node.js";
import { Endpoint } from "../../src/chain/rpc/endpoint.js";
import { getNodeError } from "../../src/chain/rpc/rpc.js";
import { toFailure } from "../../src/primitives/errors.js";
import { type Exchange, type Front, startFront } from "../support/node-front.js";

const KEY = "k3yK3Yk3y0123456789";
const STEADY = { silenceMs: 20_000, lookupMs: 60_000, workMs: 60_000, backoffMs: [1, 1] };
let front: Front;

afterEach(() => front.stop());

async function nodeThat(handle: (exchange: Exchange) => unknown, policy = {}) {
  front = await startFront(handle);
  const endpoint = new Endpoint(`${front.url}/v2/${KEY}`);
  return new Node({ endpoint, policy: { ...STEADY, ...policy } });
}

async function captureFailure(work: Promise<unknown>) {
  const failure = await work.then(() => expect.unreachable("it should have failed"), toFailure);
  expect(JSON.stringify(failure)).not.toContain(KEY);
  return failure;
}

const cutShort = ({ response }: Exchange) => {
  response.writeHead(200, { "content-length": 100 });
  response.write('{"jsonrpc":"2.0","id":1,"result":"0x', () => response.destroy());
};

const status =
  (code: number, body = "", headers = {}) =>
  ({ response }: Exchange) =>
    response.writeHead(code, headers).end(body);

test.each([
  ["sends HTML", status(200, "<!doctype html><p>Log in"), /sent HTML/, 1],
  ["sends JSON of another kind", status(200, '{"ok":true}'), /other than JSON-RPC/, 1],
  ["refuses the key, and repeats it", status(401, `bad key ${KEY}`), /401.*Check the key/, 1],
  ["answers with another id", status(200, '{"id":7,"result":"0x1"}'), /another request/, 1],
  ["redirects", status(307, "", { location: "/elsewhere" }), /Redirects are not followed/, 1],
  ["asks for a long pause", status(429, "", { "retry-after": "60" }), /rate-limiting.*60 s/, 1],
  ["keeps rate-limiting", status(429), /rate-limiting/, 3],
  ["is behind a broken gateway", status(502, "<html>"), /HTTP 502 with HTML/, 3],
  ["drops the connection in mid-reply", cutShort, /cut its reply short/, 3],
  ["ends its JSON early", status(200, '{"result":"0x12'), /cut its reply short/, 3],
])("a node that %s gives RPC_ERROR", async (_name, behaviour, message, attempts) => {
  const node = await nodeThat(behaviour);
  const failure = await captureFailure(node.request("eth_blockNumber"));
  expect(failure).toMatchObject({ code: "RPC_ERROR", message: expect.stringMatching(message) });
  expect(front.methods).toHaveLength(attempts);
});

test("a dead node is named by its origin alone", async () => {
  const node = await nodeThat(() => {});
  await front.stop();
  const { message } = await captureFailure(node.request("eth_chainId"));
  expect(message).toContain(`${front.url}/[hidden] refused the connection`);
});

test("a hung node is given up on once it ignores a second request too", async () => {
  const node = await nodeThat(() => {}, { silenceMs: 50 });
  expect((await captureFailure(node.request("eth_getLogs"))).message).toMatch(/did not answer/);
});

test("a busy node is waited for while it answers other requests", async () => {
  let slow: Exchange | undefined;
  const node = await nodeThat(
    (exchange) => {
      if (exchange.method === "eth_getLogs") slow = exchange;
      else exchange.result("0x1");
    },
    { silenceMs: 700 },
  );
  const task = { progress: () => slow?.result([]) };
  expect(await node.request("eth_getLogs", [], task)).toEqual([]);
});

test("a reply that trickles for ever meets the deadline", async () => {
  const node = await nodeThat(({ response }) => response.write(" "), { lookupMs: 100 });
  expect((await captureFailure(node.request("eth_chainId"))).message).toMatch(/did not answer/);
});

test("cancelling ends the wait", async () => {
  const controller = new AbortController();
  const node = await nodeThat(() => controller.abort());
  const failure = await captureFailure(node.request("eth_call", [], { signal: controller.signal }));
  expect(failure.code).toBe("CANCELLED");
});

test("a read outlasts a rate limit, whether it comes as a status or as an error", async () => {
  const answers = [
    status(429),
    ({ error }: Exchange) => error(-32005, "project ID request rate exceeded"),
    ({ result }: Exchange) => result("0x2a"),
  ];
  const node = await nodeThat((exchange) => answers.shift()?.(exchange));
  expect(await node.quantity("eth_blockNumber")).toBe(42n);
});

test.each(["eth_sendRawTransaction", "eth_sendTransaction", "evm_revert", "evm_increaseTime"])(
  "%s is never repeated",
  async (method) => {
    const node = await nodeThat(cutShort);
    await captureFailure(node.request(method));
    expect(front.methods).toEqual([method]);
  },
);

test("a revert keeps its code and data, even when its words speak of a rate limit", async () => {
  const node = await nodeThat(({ error }) => error(3, "execution reverted: rate limit", "0xdead"));
  const refusal = await node.request("eth_call").catch(getNodeError);
  expect(refusal).toMatchObject({
    code: 3,
    data: "0xdead",
    reason: "execution reverted: rate limit",
  });
  expect(front.methods).toHaveLength(1);
});

test("a revert that speaks of a batch is not taken for a cap on batches", async () => {
  const node = await nodeThat(({ error }) => error(3, "execution reverted: batch too large"));
  const calls = [1, 2, 3].map(() => ({ method: "eth_call", params: [] }));
  await node.requestAll(calls, {}, { optional: true });
  expect(front.requests).toEqual([3]);
});

test("a node's words lose the key and hidden characters, in message and data", async () => {
  const node = await nodeThat(({ error, request }) =>
    error(-32000, `no\u202e such\nproject ${KEY}`, `at ${request.url}`),
  );
  const { context } = await captureFailure(node.request("eth_chainId"));
  expect(context).toMatchObject({ reason: "no such project [hidden]", data: "at [hidden]" });
});

test("userinfo travels as Basic authorization, and bigints as quantities", async () => {
  front = await startFront(({ request, params, result }) =>
    result([request.headers.authorization, ...params]),
  );
  const node = new Node({
    endpoint: new Endpoint(front.url.replace("//", "//Aladdin:open%20sesame@")),
  });
  // The example of RFC 7617.
  expect(await node.request("eth_x", [255n])).toEqual([
    "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==",
    "0xff",
  ]);
});

test("a compressed reply is read", async () => {
  const node = await nodeThat(({ response }) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync('{"result":"0x1"}')),
  );
  expect(await node.chainId()).toBe(1n);
});

test.each([null, "", "12", 12, "0xzz", {}])("%j is not taken for a number", async (value) => {
  const node = await nodeThat(({ result }) => result(value));
  expect((await captureFailure(node.quantity("eth_getBalance"))).code).toBe("RPC_ERROR");
});

test.each([
  ["anvil/v1.7.1", "anvil"],
  ["HardhatNetwork/2.26.0/@nomicfoundation/edr/0.11.3", "hardhat"],
  ["Geth/anvil/v1.16.0", undefined],
])("the client %s has the dialect %s", async (version, dialect) => {
  const node = await nodeThat(({ result }) => result(version));
  expect(await node.dialect()).toBe(dialect);
});

test("a node that withholds its name is not a development node", async () => {
  const node = await nodeThat(({ error }) => error(-32601, "method not found"));
  expect(await node.isDevelopment()).toBe(false);
});
