import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { shipped } from "../../src/primitives/shipped.js";
import { rpc, startFront } from "../support/node-front.js";
import { scratch, setEnv } from "../support/scratch.js";

const PATIENTLY = { timeout: 30_000 };

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("Anvil and its files go when the process that started it gets SIGKILL", async () => {
  const folder = scratch();
  const script = `
    const { startAnvil } = await import(${JSON.stringify(shipped("chain/anvil/anvil.js"))});
    console.log(String((await startAnvil()).pid));`;
  const env = { ...process.env, TMPDIR: folder, TEMP: folder };
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], { env });
  const pid = Number(await once(parent.stdout, "data"));
  expect([isRunning(pid), readdirSync(folder).length]).toEqual([true, 1]);

  parent.kill("SIGKILL");
  await expect.poll(() => [isRunning(pid), readdirSync(folder)], PATIENTLY).toEqual([false, []]);
});

test("a web page can neither pass the preflight nor post without one", async () => {
  const { url, stop } = await startAnvil();
  onTestFinished(stop);
  const origin = "https://page.example";
  const headers = { origin, "access-control-request-method": "POST" };
  const preflight = await fetch(url, { method: "OPTIONS", headers });
  expect(preflight.headers.get("access-control-allow-origin")).toBeNull();

  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "evm_mine", params: [] });
  await fetch(url, { method: "POST", headers: { origin, "content-type": "text/plain" }, body });
  expect(await rpc(url, "eth_blockNumber")).toBe("0x0");
});

test("Anvil keeps answering after it has logged more than a pipe holds", async () => {
  const { url, stop } = await startAnvil();
  onTestFinished(stop);
  await rpc(url, "anvil_mine", "0x400");
  expect(await rpc(url, "eth_blockNumber")).toBe("0x400");
});

test("a fork that fails says why, without the key that Anvil repeats", async () => {
  const front = await startFront(({ error, request }) => error(-32000, `unknown ${request.url}`));
  onTestFinished(front.stop);
  const start = startAnvil({ fork: { url: `${front.url}/v2/SECRETKEY` } });
  await expect(start).rejects.toThrow(/could not fork .*unknown \[hidden\]/);
  await expect(start).rejects.not.toThrow(/SECRETKEY/);
});

test("a fork goes straight to its URL, whatever variables and files Anvil would heed", async () => {
  const upstream = await startAnvil();
  onTestFinished(upstream.stop);
  const seen = new Set<string>();
  const front = await startFront(({ request, forward }) => {
    seen.add(`${request.url} with ${request.headers["x-api-key"] ?? "no key"}`);
    return forward(upstream.url);
  });
  onTestFinished(front.stop);
  const proxy = await startFront(({ error }) => error(-32000, "no such host here"));
  onTestFinished(proxy.stop);
  setEnv("TMPDIR", scratch({ "foundry.toml": "", ".env": "MPP_API_KEY=from-a-file" }));
  setEnv("MPP_API_KEY", "from-a-variable");
  setEnv("RUST_LOG", "[");
  for (const name of ["HTTP_PROXY", "http_proxy"]) setEnv(name, proxy.url);
  for (const name of ["NO_PROXY", "no_proxy"]) setEnv(name, "");

  const fork = await startAnvil({ fork: { url: `${front.url}/team@home` } });
  onTestFinished(fork.stop);
  expect([...seen]).toEqual(["/team@home with no key"]);
});

test("a forked node that asks to be paid gets nothing of the user's wallet", async () => {
  const request = Buffer.from('{"amount":"1"}').toString("base64url");
  const challenge = `Payment id="1", realm="node", method="tempo", intent="session", request="${request}"`;
  const front = await startFront(
    () => {},
    (_, response) => response.writeHead(402, { "www-authenticate": challenge }).end(),
  );
  onTestFinished(front.stop);
  // Anvil complains of these keys if it finds them, and can sign nothing with them.
  const wallet = `[[keys]]\nwallet_address = "0x${"11".repeat(20)}"\nkey = "unusable"`;
  setEnv("HOME", scratch({ ".tempo/wallet/keys.toml": wallet }));
  setEnv("TEMPO_PRIVATE_KEY", "unusable");
  await expect(startAnvil({ fork: { url: front.url } })).rejects.toThrow(/402 Payment Required/);
});
