import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { scratch } from "../support/scratch.js";
import { MAIN, SENDER } from "./addresses.js";
import { assemble, op, toHex } from "./assembler.js";
import { quantity, startReference } from "./reference.js";
import { CHAIN_ID, GAS_PRICE, type State } from "./scenario.js";

const RUNNER = fileURLToPath(new URL("../../scripts/statetest/main.js", import.meta.url));

/** The hash of the RLP of an empty list. */
const NO_LOGS = "0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347";

const folder = scratch();

let fixture: object;
let post: { hash: string; logs: string; indexes: object };

// A case in the official format, whose state root is that of a block that Anvil mined.
beforeAll(async () => {
  const anvil = await startReference("shanghai");
  const state: State = {
    [SENDER]: { balance: 10n ** 20n, nonce: 0n, code: "0x", storage: {} },
    [MAIN]: { balance: 0n, nonce: 1n, code: toHex(assemble(op("SSTORE", 1, "GAS"))), storage: {} },
  };
  const scenario = { state, data: "0x" as const, value: 0n, gasLimit: 100_000n, accessList: [] };
  const pre = { ...(await anvil.dump()), ...state };
  await anvil.mine(scenario, async (_hash, block) => {
    const header = await anvil.request<{ stateRoot: string }>(
      "eth_getBlockByNumber",
      "latest",
      false,
    );
    post = { hash: header.stateRoot, logs: NO_LOGS, indexes: { data: 0, gas: 0, value: 0 } };
    const env = {
      currentCoinbase: block.coinbase,
      currentGasLimit: block.gasLimit,
      currentNumber: block.number,
      currentTimestamp: block.timestamp,
      currentRandom: block.prevRandao,
      currentBaseFee: block.baseFee,
    };
    const lists = { data: ["0x"], gasLimit: [scenario.gasLimit], value: [0n] };
    const transaction = { sender: SENDER, to: MAIN, nonce: 0n, gasPrice: GAS_PRICE, ...lists };
    fixture = { env, pre, transaction, config: { chainid: CHAIN_ID } };
  });
  await anvil.stop();
});

function run(posts: object[], ...flags: string[]) {
  const entry = { name: "store", test: { ...fixture, post: { Shanghai: posts } } };
  const line = JSON.stringify(entry, (_, value) =>
    typeof value === "bigint" ? quantity(value) : value,
  );
  const path = join(folder, "cases.jsonl.gz");
  writeFileSync(path, gzipSync(`${line}\n`));
  return spawnSync(process.execPath, [RUNNER, ...flags, path], { encoding: "utf8" });
}

test("the runner prints a line for each case, then the count", () => {
  const { status, stdout } = run([post]);
  const line = {
    name: "store",
    fork: "Shanghai",
    index: 0,
    stateRoot: post.hash,
    logsHash: NO_LOGS,
    pass: true,
  };
  expect([status, stdout]).toEqual([0, `${JSON.stringify(line)}\n1 passed, 0 failed\n`]);
});

test("a wrong root, wrong logs and a missing rejection each fail", () => {
  const faults = [{ hash: NO_LOGS, state: {} }, { logs: post.hash }, { expectException: "NONCE" }];
  const { status, stdout, stderr } = run([post, ...faults.map((fault) => ({ ...post, ...fault }))]);
  expect([status, stdout.trim().split("\n").at(-1)]).toEqual([1, "1 passed, 3 failed"]);
  expect(stderr).toContain(`${MAIN} should not exist`);
});

test("choosing no case is no success", () => {
  expect(run([post], "--match", "other").status).toBe(2);
});
