import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { shipped } from "../primitives/shipped.js";
import { startChild } from "./child-process.js";

/**
 * A parent that starts a server, which starts a process in turn. All hold the parent's stdout, which
 * closes only when all have ended. `prelude` can watch what is spawned: the watchdog, then the server.
 */
function startParent(prelude = "") {
  const folder = mkdtempSync(join(tmpdir(), "cupel-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const script = `
    import processes from "node:child_process";
    import { syncBuiltinESMExports } from "node:module";
    const [{ spawn }, spawned] = [processes, []];
    let onSpawn = () => {};
    processes.spawn = (...args) => (onSpawn(spawned.push(spawn(...args))), spawned.at(-1));
    syncBuiltinESMExports();
    ${prelude}
    const { startChild } = await import(${JSON.stringify(shipped("threads/child-process.js"))});
    const options = { isServer: true, temporaryFolder: process.argv[1], stdio: ["pipe", 1, 1] };
    startChild("/bin/sh", ["-c", "sleep 60 & echo started; wait; echo survived"], options);`;
  const args = ["--input-type=module", "-e", script, folder];
  const parent = spawn(process.execPath, args, { detached: true });
  const started = once(parent.stdout, "readable");
  const output = text(parent.stdout);
  async function expectNothingLeft(printed: string) {
    expect(await output).toBe(printed);
    await expect.poll(() => existsSync(folder), { timeout: 20_000 }).toBe(false);
  }
  return { pid: parent.pid as number, started, expectNothingLeft };
}

describe.skipIf(process.platform === "win32")("no process and no folder is left", () => {
  test.each([
    ["the parent", 1],
    ["the parent's whole group", -1],
  ])("when %s gets SIGKILL", async (_, sign) => {
    const { pid, started, expectNothingLeft } = startParent();
    await started;
    process.kill(sign * pid, "SIGKILL");
    await expectNothingLeft("started\n");
  });

  test("when the parent is killed before it has told the watchdog", async () => {
    const prelude = 'onSpawn = (count) => count === 2 && process.kill(process.pid, "SIGKILL");';
    await startParent(prelude).expectNothingLeft("");
  });

  test("when the watchdog is killed", async () => {
    const prelude = 'process.on("SIGUSR2", () => spawned[0].kill("SIGKILL"));';
    const { pid, started, expectNothingLeft } = startParent(prelude);
    await started;
    process.kill(pid, "SIGUSR2");
    await expectNothingLeft("started\n");
  });
});

test("a child tells how it ended", async () => {
  const run = (script: string) => startChild(process.execPath, ["-e", script], {});
  const stopped = run("setInterval(() => {}, 1000)");
  stopped.stop();
  expect(await stopped.ended).toMatch(process.platform === "win32" ? /exit code/ : /SIGKILL/);
  expect(await run("process.exit(3)").ended).toBe("exit code 3");
  expect(await startChild(join(tmpdir(), "cupel-absent"), [], {}).ended).toContain("ENOENT");
});
