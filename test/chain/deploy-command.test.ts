import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { CUPEL } from "../support/client.js";
import { scratch } from "../support/scratch.js";

const SOURCE = "contract Till { uint cap; constructor(uint c) { require(c > 0); cap = c; } }";

test("the chain that cupel deploy starts serves other commands until it is stopped", async () => {
  const cwd = scratch({ "Till.sol": SOURCE });
  const first = spawn(process.execPath, [CUPEL, "deploy", "Till", "1e18", "--json"], { cwd });
  onTestFinished(() => void first.kill());
  const { address, rpc } = JSON.parse((await once(first.stdout, "data")).join(""));
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [CUPEL, ...args, "--rpc", rpc], { cwd, encoding: "utf8" });

  expect(run("storage", address).stdout).toMatch(/cap\b.*\b1000000000000000000\b/);
  expect(run("deploy", "Till", "0")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("reverted"),
  });

  first.kill("SIGINT");
  expect(await once(first, "exit")).toEqual([0, null]);
  await expect(fetch(rpc)).rejects.toThrow();
});
