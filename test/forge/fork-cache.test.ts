import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const KEY = "s3cr3tApiKey";
const RICH = `0x${"aa".repeat(20)}`;
const SOURCE = `pragma solidity ^0.8.20;
contract BalanceTest {
  function test_holds_seven() public view { require(address(uint160(0x00${RICH.slice(2)})).balance == 7); }
}`;

test("a numbered block is fetched once, and neither a replaced nor an edited latest one is stale", async () => {
  const anvil = await startAnvil();
  onTestFinished(anvil.stop);
  const front = await startFront(likeRealNetwork(anvil.url));
  onTestFinished(front.stop);
  const cwd = scratch({ "Balance.t.sol": SOURCE });
  async function run(...flags: string[]) {
    front.methods.length = 0;
    const args = ["test", "Balance.t.sol", "--rpc-url", `${front.url}/v2/${KEY}`, ...flags];
    const { code, stdout, stderr } = await runCli(args, { cwd });
    expect(stdout + stderr).not.toContain(KEY);
    return { code, hasFetched: front.methods.includes("eth_getBalance") };
  }
  async function mineWith(balance: string) {
    await rpc(anvil.url, "anvil_setBalance", RICH, balance);
    await rpc(anvil.url, "evm_mine");
  }

  const genesis = await rpc(anvil.url, "evm_snapshot");
  await mineWith("0x7");
  expect(await run("--rpc-block", "1")).toEqual({ code: 0, hasFetched: true });
  expect(await run("--rpc-block", "1")).toEqual({ code: 0, hasFetched: false });

  await rpc(anvil.url, "anvil_setBalance", RICH, "0x8");
  expect(await run()).toEqual({ code: 1, hasFetched: true });

  await rpc(anvil.url, "evm_revert", genesis);
  await mineWith("0x9");
  expect(await run("--rpc-block", "1")).toEqual({ code: 1, hasFetched: true });
});
