import { expect, test } from "vitest";
import { runCli, startCli } from "../support/cli.js";
import { scratch } from "../support/scratch.js";

const SOURCE = "contract Till { uint cap; constructor(uint c) { require(c > 0); cap = c; } }";

test("the chain that cupel deploy starts serves other commands until it is stopped", async () => {
  const cwd = scratch({ "Till.sol": SOURCE });
  const first = startCli(["deploy", "Till", "1e18", "--json"], { cwd });
  const { address, rpc } = JSON.parse((await first.says(/^\{.*\}$/ms))[0]);
  const run = (...args: string[]) => runCli([...args, "--rpc", rpc], { cwd });

  expect((await run("storage", address)).stdout).toMatch(/cap\b.*\b1000000000000000000\b/);
  expect(await run("deploy", "Till", "0")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("reverted"),
  });

  expect((await first.kill("SIGINT")).code).toBe(0);
  await expect(fetch(rpc)).rejects.toThrow();
});
