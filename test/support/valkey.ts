import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Redis } from "ioredis";
import { describe, type TestContext, test } from "vitest";
import { startCli } from "./cli.js";
import { startProcess } from "./process.js";
import { CUPEL_HOME, scratch } from "./scratch.js";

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

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** These tests run side by side, so each is told by its context when it has finished. */
function endWithTest<Started extends { kill(): Promise<unknown> }>(
  context: TestContext,
  started: Started,
) {
  context.onTestFinished(async () => void (await started.kill()));
  return started;
}

export function startCupel(context: TestContext, args: string[], env = {}) {
  return endWithTest(context, startCli(args, { env: { CUPEL_HOME, ...env } }));
}

export function startWorker(context: TestContext, url: string, env = {}) {
  return startCupel(context, ["worker", "--redis", url, "--workers", "1"], env);
}

/** On a free loopback port. It keeps nothing over a restart, unless it was told to SAVE. */
export async function startValkey(context: TestContext, flags: string[] = []) {
  const port = await freePort();
  const folder = scratch();
  const settings = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", ""];
  async function launch() {
    const server = endWithTest(context, startProcess([PROGRAM as string, ...settings, ...flags]));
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
