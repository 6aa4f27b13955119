import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { describe, type TestContext, test, vi } from "vitest";

const CUPEL = fileURLToPath(new URL("../../bin/cupel.js", import.meta.url));
const PROGRAM = ["valkey-server", "redis-server"].find(
  (name) => spawnSync(name, ["--version"]).status === 0,
);
const MISSING = "Neither valkey-server nor redis-server is on the PATH";

/** Tests that run side by side, since they mostly wait. They need a server's program. */
export function describeWithValkey(name: string, tests: () => void) {
  if (PROGRAM) return describe.concurrent(name, tests);
  test(name, ({ skip }) => {
    if (process.env.CUPEL_NO_SKIPS) throw new Error(`${MISSING}, and CUPEL_NO_SKIPS is set.`);
    process.stderr.write(`${MISSING}, so this is skipped: ${name}.\n`);
    skip(MISSING);
  });
}

export function until(condition: () => unknown) {
  return vi.waitUntil(condition, { timeout: 100_000, interval: 25 });
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A process that ends with the test at the latest. */
function start(context: TestContext, program: string, args: string[], env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  let hasEnded = false;
  const ended = once(child, "close").then(([code]) => {
    hasEnded = true;
    return { code, ...output };
  });
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return ended;
  };
  context.onTestFinished(async () => void (await kill()));
  async function says(pattern: RegExp) {
    const said = () => output.stdout + output.stderr;
    await until(() => hasEnded || pattern.test(said()));
    context.expect(said()).toMatch(pattern);
  }
  return { output, ended, kill, says };
}

export function startCupel(context: TestContext, args: string[], env = {}) {
  return start(context, process.execPath, [CUPEL, ...args], env);
}

export function startWorker(context: TestContext, url: string, env = {}) {
  return startCupel(context, ["worker", "--redis", url, "--workers", "1"], env);
}

/** On a free loopback port. It keeps nothing over a restart, unless it was told to SAVE. */
export async function startValkey(context: TestContext, flags: string[] = []) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "cupel-valkey-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const settings = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", ""];
  async function launch() {
    const server = start(context, PROGRAM as string, [...settings, ...flags]);
    await server.says(/Ready to accept connections/i);
    return server;
  }
  let server = await launch();
  const client = new Redis(port, "127.0.0.1", { lazyConnect: true, protocol: 2 });
  client.on("error", () => {});
  context.onTestFinished(() => client.disconnect());
  async function restart() {
    await server.kill();
    server = await launch();
  }
  return { port, url: `redis://127.0.0.1:${port}`, client, restart };
}
