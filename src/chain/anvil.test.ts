import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { rpc, startFront } from "../../test/node-front.js";
import { shipped } from "../shipped.js";
import { startAnvil } from "./anvil.js";

const PATIENTLY = { timeout: 30_000 };

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("Anvil and its files go when the process that started it gets SIGKILL", async () => {
  const folder = mkdtempSync(join(tmpdir(), "cupel-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const script = `
    const { startAnvil } = await import(${JSON.stringify(shipped("chain/anvil.js"))});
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
