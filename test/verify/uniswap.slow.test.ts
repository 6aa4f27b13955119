import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { connect } from "../support/client.js";
import { likeRealNetwork, startFront } from "../support/node-front.js";
import { installed, scratch } from "../support/scratch.js";
import { B } from "../support/verify-chain.js";

const NONE = "0x0000000000000000000000000000000000000000";

test("scaffold and verify round-trip on PoolManager with live pools", {
  timeout: 600_000,
}, async () => {
  const [project, home] = [installed("@uniswap/v4-core"), scratch()];
  mkdirSync(join(home, "cupel/solc/0.8.26"), { recursive: true });
  copyFileSync(
    join(installed("solc-0.8.26"), "soljson.js"),
    join(home, "cupel/solc/0.8.26/soljson.cjs"),
  );
  const env = { CUPEL_HOME: home, XDG_CACHE_HOME: home };
  const anvil = await startAnvil();
  const front = await startFront(likeRealNetwork(anvil.url));
  const server = await connect({ project, flags: ["--rpc", anvil.url], env });
  onTestFinished(
    async () => void (await Promise.all([server.close(), front.stop(), anvil.stop()])),
  );

  const deploy = async (contract: string, ...args: unknown[]) =>
    (await server.call("deploy_contract", { contract, args })).address;
  const send = async (to: string, name: string, args: unknown[], value = "0") =>
    expect(await server.call("send_tx", { to, function: name, args, value })).toMatchObject({
      status: "success",
    });
  const manager = await deploy("PoolManager", B);
  const token = await deploy("TestERC20", "1e30");
  const [provider, swapper] = [
    await deploy("PoolModifyLiquidityTest", manager),
    await deploy("PoolSwapTest", manager),
  ];
  await send(token, "approve", [provider, "max"]);
  for (const [fee, spacing] of [
    [3000, 60],
    [500, 10],
  ]) {
    const key = [NONE, token, fee, spacing, NONE];
    await send(manager, "initialize", [key, `${1n << 96n}`]);
    await send(
      provider,
      "modifyLiquidity",
      [key, [-600, 600, "1e20", `0x${"0".repeat(64)}`], "0x"],
      "10 ether",
    );
    await send(
      swapper,
      "swap",
      [key, [true, "-1e17", "4295128740"], [true, false], "0x"],
      "1 ether",
    );
  }

  const run = (...args: string[]) => runCli([...args, "--rpc", front.url], { cwd: home, env });
  const { stdout } = await run(
    "scaffold",
    manager,
    "--project",
    project,
    "--output",
    "manager.ts",
    "--json",
  );
  const { source } = JSON.parse(stdout);
  expect(source).not.toContain("// REVIEW");
  expect(
    source.match(/"_pools\.\w+\.ticks\.-600\.liquidityNet", 100_000_000_000_000_000_000n/g),
  ).toHaveLength(2);
  expect(source.match(/"_pools\.\w+\.positions\.\w+\.liquidity"/g)).toHaveLength(2);
  expect(await run("verify", "manager.ts")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("init code and"),
  });
});
