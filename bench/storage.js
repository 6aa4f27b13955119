// How listing and verifying whole storage scale, through a node front with standard methods only.
import { once } from "node:events";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { encodeFunctionData } from "viem";
import { startAnvil } from "../dist/chain/anvil/anvil.js";
import { openProject } from "../dist/project/project.js";
import { measure } from "./measure.js";
import { printTable, whole } from "./table.js";

const CUPEL = fileURLToPath(new URL("../bin/cupel.js", import.meta.url));
const PER_TRANSACTION = 1000;
const REPORT_MEMORY = 'console.error("peak KB " + process.resourceUsage().maxRSS);';
const LEDGER = `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
contract Ledger {
    event Paid(address indexed holder);
    mapping(address => uint256) balances;
    function fill(uint256 from, uint256 to, bool logs) external {
        for (uint256 i = from; i < to; i++) {
            address holder = address(bytes20(keccak256(abi.encode(i))));
            balances[holder] = i + 1;
            if (logs) emit Paid(holder);
        }
    }
}`;

async function post(url, body) {
  const headers = { "content-type": "application/json" };
  return (await fetch(url, { method: "POST", headers, body })).text();
}

async function rpc(url, method, ...params) {
  const reply = JSON.parse(
    await post(url, JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })),
  );
  if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
  return reply.result;
}

async function transact(url, fields) {
  const [from] = await rpc(url, "eth_accounts");
  const hash = await rpc(url, "eth_sendTransaction", { from, gas: "0x1c00000", ...fields });
  for (;;) {
    const receipt = await rpc(url, "eth_getTransactionReceipt", hash);
    if (receipt) return receipt;
  }
}

async function startCountingFront(nodeUrl) {
  const front = { calls: 0 };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    // Each call of a batch counts.
    const calls = [JSON.parse(body)].flat();
    const [{ id, method }] = calls;
    front.calls += calls.length;
    const refusal = JSON.stringify({
      jsonrpc: "2.0",
      id,
      error: { code: -32601, message: "no such method" },
    });
    response.end(method.startsWith("eth_") ? await post(nodeUrl, body) : refusal);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(front, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close(),
  });
}

export async function storage({ root, slots: sizes }) {
  const cwd = join(root, "ledger");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "Ledger.sol"), LEDGER);
  writeFileSync(join(cwd, "foundry.toml"), "[profile.default]\nsrc = '.'\n");
  const project = await openProject(cwd);
  const { contract } = await project
    .build("Ledger", { bytecode: true, storageLayout: true })
    .finally(() => project.close());
  const anvil = await startAnvil();
  const front = await startCountingFront(anvil.url);
  const rows = [];
  try {
    for (const [size, logs] of sizes.flatMap((size) => [
      [size, true],
      [size, false],
    ])) {
      console.error(`Filling and reading ${whole(size)} slots…`);
      const { contractAddress: to } = await transact(anvil.url, { data: contract.creation.object });
      for (let from = 0; from < size; from += PER_TRANSACTION) {
        const args = [from, Math.min(size, from + PER_TRANSACTION), logs];
        await transact(anvil.url, {
          to,
          data: encodeFunctionData({ abi: contract.abi, functionName: "fill", args }),
        });
      }
      const file = `ledger-${size}.ts`;
      const commands = [
        ["storage", to, "--contract", "Ledger"],
        ["scaffold", to, "--contract", "Ledger", "--output", file],
        ["verify", file],
      ];
      for (const command of logs ? commands : commands.slice(0, 1)) {
        front.calls = 0;
        const run = await measure([process.execPath, CUPEL, ...command, "--rpc", front.url], {
          cwd,
        });
        // A file runs in a process of its own, so it has to report its memory itself.
        if (command[0] === "scaffold") appendFileSync(join(cwd, file), REPORT_MEMORY);
        const memory = whole(
          run.peakMb + Number(/peak KB (\d+)/.exec(run.stderr)?.[1] ?? 0) / 1024,
        );
        const seconds = [run.seconds, run.cpuSeconds].map((value) => value.toFixed(1));
        rows.push([
          `${command[0]}, ${whole(size)} slots${logs ? "" : ", keys in no log"}`,
          ...seconds,
          memory,
          `${front.calls}`,
          whole(size / front.calls),
        ]);
      }
    }
  } finally {
    front.stop();
    await anvil.stop();
  }
  printTable("Whole storage of a token's balances (warm compile cache, start-up included)", [
    ["", "seconds", "CPU seconds", "MB", "RPC calls", "slots per call"],
    ...rows,
  ]);
}
