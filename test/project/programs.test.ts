import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { shipped } from "../../src/primitives/shipped.js";
import { runProgram } from "../../src/project/compiler/programs.js";
import { BUNDLED_VERSION } from "../../src/project/compiler/versions.js";
import { startCli } from "../support/cli.js";
import { startProcess } from "../support/process.js";
import { scratch } from "../support/scratch.js";

/** A wrapper, as solc-select's is, around a process that holds a connection for as long as it lives. */
async function endlessProgram(name: string) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const folder = scratch();
  const hold = `net.connect(${(server.address() as AddressInfo).port}, '127.0.0.1').resume()`;
  const script = `#!/bin/sh
[ "$1" = --version ] && echo "Version: ${BUNDLED_VERSION}+commit.0" && exit
"${process.execPath}" -e "${hold}"
exit 1`;
  const path = join(folder, name);
  writeFileSync(path, script, { mode: 0o755 });
  const connection = once(server, "connection") as Promise<[Socket]>;

  /** Waits until it runs, does something, and waits until it has ended. */
  async function endsAfter(act: () => unknown) {
    const [socket] = await connection;
    onTestFinished(() => void socket.destroy());
    socket.on("error", () => {}).resume();
    act();
    await expect.poll(() => socket.closed, { timeout: 20_000 }).toBe(true);
  }
  return { folder, path, endsAfter };
}

function withProgramsIn(bin: string, source = "contract A {}") {
  const homes = { HOME: scratch(), XDG_CACHE_HOME: scratch(), TMPDIR: scratch() };
  const env = { ...homes, PATH: bin + delimiter + process.env.PATH };
  return { cwd: scratch({ "A.sol": source }), env };
}

describe.skipIf(process.platform === "win32")("a program and what it has started end", () => {
  test.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"] as const)(
    "when a command gets %s during a compile",
    async (signal) => {
      const { folder, endsAfter } = await endlessProgram("solc");
      const cupel = startCli(["deploy", "A"], withProgramsIn(folder)).child;
      await endsAfter(() => cupel.kill(signal));
    },
  );

  test("when a server gets a signal during a download", async () => {
    const { folder, endsAfter } = await endlessProgram("npm");
    const cupel = startCli(
      ["serve"],
      withProgramsIn(folder, "pragma solidity 0.8.3; contract A {}"),
    ).child;
    const clientInfo = { name: "test", version: "1" };
    const requests = [
      ["initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }],
      ["tools/call", { name: "deploy_contract", arguments: { contract: "A" } }],
    ];
    for (const [id, [method, params]] of requests.entries())
      cupel.stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    await endsAfter(() => cupel.kill("SIGTERM"));
  });

  test.each([
    ["exits", (host: ChildProcess) => host.stdin?.write("\n"), [7, null]],
    ["dies of a signal, as it did", (host: ChildProcess) => host.kill(), [null, "SIGTERM"]],
  ])("when a host of the library %s", async (_, end, outcome) => {
    const { folder, path, endsAfter } = await endlessProgram("solc");
    const script = `
      const { runProgram } = await import(${JSON.stringify(shipped("project/compiler/programs.js"))});
      process.stdin.on("data", () => process.exit(7));
      await runProgram(${JSON.stringify(path)}, [], { cwd: "." });`;
    const command = [process.execPath, "--input-type=module", "-e", script];
    const host = startProcess(command, withProgramsIn(folder)).child;
    const exit = once(host, "exit");
    await endsAfter(() => end(host));
    expect(await exit).toEqual(outcome);
  });

  test("when its run is cancelled", async () => {
    const { folder, path, endsAfter } = await endlessProgram("solc");
    const controller = new AbortController();
    const run = runProgram(path, [], { cwd: folder, signal: controller.signal });
    const refusal = expect(run).rejects.toThrow("aborted");
    await endsAfter(() => controller.abort());
    await refusal;
  });
});
