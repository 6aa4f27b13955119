import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Anvil, startAnvil } from "../../src/chain/anvil/anvil.js";
import { fuzzIn, getVerdicts } from "../support/fuzz-cli.js";
import { type Exchange, likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";

const KEY = "s3cr3tApiKey";
const STORE = "0x000000000000000000000000000000000000aaaa";
/** Returns the slot that its calldata names. */
const STORE_CODE = "0x5f35545f5260205ff3";
const BIRTH = 1_900_000_000;

const HARNESS = `pragma solidity ^0.8.20;
contract Harness {
  bool sawSeven;
  bool sawNine;
  bool onFork = block.chainid == 4242 && block.number == 2 && block.timestamp == ${BIRTH} + 20 && blockhash(1) != 0;
  function look(uint8 slot) public {
    (, bytes memory word) = address(0xaaaa).staticcall(abi.encode(slot % 8));
    if (abi.decode(word, (uint256)) == 7) sawSeven = blockhash(block.number - 1) != 0;
    if (abi.decode(word, (uint256)) == 9) sawNine = true;
  }
  function echidna_no_seven() public view returns (bool) { return !sawSeven; }
  function echidna_no_nine() public view returns (bool) { return !sawNine; }
  function echidna_on_fork() public view returns (bool) { return onFork; }
}`;
const VERDICTS = {
  echidna_no_seven: "solved",
  echidna_no_nine: "passed",
  echidna_on_fork: "passed",
};
const SHORT = ["--test-limit", "2000"];

let anvil: Anvil;

function store(slot: number, value: number) {
  const word = (number: number) => `0x${number.toString(16).padStart(64, "0")}`;
  return rpc(anvil.url, "anvil_setStorageAt", STORE, word(slot), word(value));
}

async function front(handle: (exchange: Exchange) => unknown) {
  const started = await startFront(handle);
  onTestFinished(started.stop);
  return { ...started, url: `${started.url}/v2/${KEY}` };
}

beforeAll(async () => {
  anvil = await startAnvil({ flags: ["--chain-id", "4242", "--timestamp", `${BIRTH}`] });
  await rpc(anvil.url, "anvil_setCode", STORE, STORE_CODE);
  await rpc(anvil.url, "anvil_setNonce", "0x00a329c0648769a73afac7f9381e08fb43dbea72", "0x5");
  await store(3, 7);
  for (const seconds of [10, 20]) await rpc(anvil.url, "evm_mine", BIRTH + seconds);
});
afterAll(() => anvil.stop());

test("a real chain's state is fetched once for all workers, and then comes from the disk", async () => {
  const slots: string[] = [];
  const node = await front((exchange) => {
    if (exchange.method === "eth_getStorageAt") slots.push(exchange.params.slice(0, 2).join());
    return likeRealNetwork(anvil.url)(exchange);
  });
  const folder = scratch({ "H.sol": HARNESS, "e.yaml": "rpcUrl: http://127.0.0.1:1\nrpcBlock: 2" });
  const first = await fuzzIn(folder, [...SHORT, "--rpc-url", node.url, "--workers", "2"]);
  expect(getVerdicts(first.report)).toEqual(VERDICTS);
  expect([slots.length, new Set(slots).size]).toEqual([8, 8]);
  expect(first.stdout + first.stderr).not.toContain(KEY);

  const second = await fuzzIn(folder, [...SHORT, "--config", "e.yaml"], {
    ECHIDNA_RPC_URL: node.url,
  });
  expect(getVerdicts(second.report)).toEqual(VERDICTS);
  expect(slots).toHaveLength(8);
});

test("an Anvil is copied at the start, so that not even a change in place is seen", async () => {
  onTestFinished(() => store(5, 0));
  const node = await front(async ({ method, ask, result, forward }) => {
    if (method !== "anvil_dumpState") return forward(anvil.url);
    const dump = await ask(anvil.url);
    await store(5, 9);
    result(dump.result);
  });
  const medusa = {
    fuzzing: {
      testing: { stopOnFailedTest: false, propertyTesting: { testPrefixes: ["echidna_"] } },
    },
  };
  const folder = scratch({ "H.sol": HARNESS, "medusa.json": JSON.stringify(medusa) });
  const { report } = await fuzzIn(folder, [
    ...SHORT,
    "--rpc-url",
    node.url,
    "--config",
    "medusa.json",
  ]);
  expect(getVerdicts(report)).toMatchObject(VERDICTS);
  expect(node.methods).toContain("anvil_dumpState");
  expect(node.methods).not.toContain("eth_getStorageAt");
});

test("another development node is read at the block where the campaign began, and never cached", async () => {
  const snapshot = await rpc(anvil.url, "evm_snapshot");
  onTestFinished(() => rpc(anvil.url, "evm_revert", snapshot));
  let change: Promise<unknown> | undefined;
  const node = await front(async ({ method, forward, result }) => {
    if (method === "web3_clientVersion") return result("HardhatNetwork/2.22.0");
    if (method === "eth_getStorageAt")
      change ??= rpc(anvil.url, "evm_mine").then(() => store(5, 9));
    await change;
    await forward(anvil.url);
  });
  const folder = scratch({ "H.sol": HARNESS });
  const during = await fuzzIn(folder, [...SHORT, "--rpc-url", node.url]);
  expect(getVerdicts(during.report)).toEqual(VERDICTS);

  const after = await fuzzIn(folder, [...SHORT, "--rpc-url", node.url]);
  expect(getVerdicts(after.report).echidna_no_nine).toBe("solved");
  // The block and its hash stay the same.
  await store(5, 0);
  const undone = await fuzzIn(folder, [...SHORT, "--rpc-url", node.url]);
  expect(getVerdicts(undone.report).echidna_no_nine).toBe("passed");
});

test("a failed fetch ends the campaign with an error that does not hold the key", async () => {
  const node = await front((exchange) =>
    exchange.method === "eth_getStorageAt"
      ? exchange.error(-32602, `no archive access for ${KEY}`)
      : likeRealNetwork(anvil.url)(exchange),
  );
  const { code, report, stdout, stderr } = await fuzzIn(scratch({ "H.sol": HARNESS }), [
    "--rpc-url",
    node.url,
  ]);
  expect([code, report.error]).toEqual([2, expect.stringContaining("no archive access")]);
  expect(Object.values(getVerdicts(report))).toEqual(["error", "error", "error"]);
  expect(stdout + stderr).not.toContain(KEY);
});

test("a config file alone reaches no host", async () => {
  const node = await front(likeRealNetwork(anvil.url));
  const forkConfig = { forkModeEnabled: true, rpcUrl: node.url };
  const folder = scratch({
    "H.sol": HARNESS,
    "e.yaml": `rpcUrl: ${node.url}`,
    "medusa.json": JSON.stringify({ fuzzing: { chainConfig: { forkConfig } } }),
  });
  for (const config of ["e.yaml", join(folder, "medusa.json")]) {
    const { code, stdout, stderr } = await fuzzIn(folder, ["--config", config]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("--rpc-url")]);
    expect(stdout + stderr).not.toContain(KEY);
  }
  expect(node.methods).toEqual([]);
});
