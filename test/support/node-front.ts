import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

// biome-ignore lint/suspicious/noExplicitAny: tests look into JSON freely
type Json = any;

export type Exchange = {
  method: string;
  params: Json[];
  request: IncomingMessage;
  response: ServerResponse;
  result(value: Json): void;
  error(code: number, message: string, data?: Json): void;
  /** Passes the call to a node, and gives its whole reply without sending it on. */
  ask(url: string): Promise<Json>;
  forward(url: string): Promise<void>;
};

export type Front = Awaited<ReturnType<typeof startFront>>;

/**
 * A JSON-RPC server on loopback that behaves as the test says, and lists the methods it was sent.
 * Each call of a batch is handled apart, unless `intercept` answers the whole request itself.
 */
export async function startFront(
  handle: (exchange: Exchange) => unknown,
  intercept: (calls: Json[], response: ServerResponse) => unknown = () => {},
) {
  const methods: string[] = [];
  /** How many calls each HTTP request held. */
  const requests: number[] = [];
  const server = createServer(async (request, response) => {
    let body = "";
    for await (const chunk of request) body += chunk;
    const parsed = JSON.parse(body);
    const calls = [parsed].flat();
    requests.push(calls.length);
    intercept(calls, response);
    if (response.writableEnded) return;
    const replies: object[] = [];
    const answer = async (call: Json) => {
      const { id, method, params } = call;
      methods.push(method);
      const send = (fields: object) => {
        if (replies.push({ jsonrpc: "2.0", id, ...fields }) < calls.length) return;
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify(Array.isArray(parsed) ? replies : replies[0]));
      };
      const ask = (url: string) => post(url, JSON.stringify(call));
      await handle({
        method,
        params,
        request,
        response,
        result: (result) => send({ result }),
        error: (code, message, data) => send({ error: { code, message, data } }),
        ask,
        forward: async (url) => send(await ask(url)),
      });
    };
    await Promise.all(calls.map(answer)).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  async function stop() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return { url, methods, requests, stop };
}

/** Makes an Anvil look like a public node: another name, and standard methods only. */
export function likeRealNetwork(anvilUrl: string) {
  return ({ method, result, error, forward }: Exchange) => {
    if (method === "web3_clientVersion") return result("Geth/v1.16.0-stable/linux-amd64/go1.24");
    if (/^(eth_(?!sendTransaction|accounts)|net_)/.test(method)) return forward(anvilUrl);
    return error(-32601, `the method ${method} does not exist/is not available`);
  };
}

/** Asks a node directly, so that a test's expectations do not come from the code under test. */
export async function rpc(url: string, method: string, ...params: Json[]): Promise<Json> {
  const reply = await post(url, JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
  return reply.result;
}

async function post(url: string, body: string): Promise<Json> {
  const headers = { "content-type": "application/json" };
  return (await fetch(url, { method: "POST", headers, body })).json();
}
