// Each kind of input at its usual size and at a multiple of it. Cost should grow no faster than size.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseAbiItem, toHex } from "viem";
import { startAnvil } from "../dist/chain/anvil/anvil.js";
import { formatEntry } from "../dist/fuzz/corpus/entry.js";
import { measure } from "./measure.js";
import { printTable, times, whole } from "./table.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const cupel = (...args) => [process.execPath, here("../bin/cupel.js"), ...args];
const tools = (...calls) => [process.execPath, here("one-call.js"), ".", JSON.stringify(calls)];
const range = (length) => Array.from({ length }, (_, index) => index);

const HEADER = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n";
const FUZZED = "0x00a329c0648769a73afac7f9381e08fb43dbea72";
const BUSY = `${HEADER}contract Busy {
  event Transfer(address indexed from, address indexed to, uint256 value);
  mapping(uint256 => uint256) public seen;
  function note(uint256 i) external { seen[i % 500] = i; }
  function loop(uint256 n) external { for (uint256 i; i < n; i++) this.note(i); }
  function shout(uint256 n) external {
    for (uint160 i; i < n; i++) emit Transfer(msg.sender, address(i), i);
  }
}`;
const LEDGER = `${HEADER}contract Ledger {
  uint256 total;
  function add(uint256 amount) external { total += amount % 100; }
  function echidna_small() external view returns (bool) { return total < 2 ** 200; }
}`;

function write(folder, path, content) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
}

/** Each file imports the one at half its number, so that all share a few near the root. */
function writeSources(folder, size) {
  for (const i of range(size)) {
    const functions = range(10).map(
      (n) => `  function f${i}_${n}(uint256 x) external { total += x + ${n}; emit Did${i}(x); }`,
    );
    const imports = i === 0 ? "" : `import "./C${i >> 1}.sol";\n`;
    const body = `  event Did${i}(uint256 x);\n  uint256 total;\n${functions.join("\n")}`;
    write(folder, `src/C${i}.sol`, `${HEADER}${imports}contract C${i} {\n${body}\n}\n`);
  }
}

/** Every tenth name is overloaded, and one entry in three is an event. */
function writeAbi(folder, size) {
  const lines = range(size).map((i) =>
    i % 3 === 0
      ? `event Moved${i}(address indexed who, uint256 amount)`
      : `function move${i - (i % 10)}((address to, uint256[${1 + (i % 10)}] ids) order) returns (bool)`,
  );
  write(folder, "abi.json", JSON.stringify(lines.map(parseAbiItem), undefined, 2));
}

function writeCorpus(folder, size) {
  const item = parseAbiItem("function add(uint256)");
  const names = { name: "add", signature: "add(uint256)", selector: "0x1003e2d2" };
  const action = { address: FUZZED, function: item, ...names };
  for (const i of range(size)) {
    const steps = range(50).map((n) => {
      const data = action.selector + toHex(50 * i + n, { size: 32 }).slice(2);
      const call = { from: toHex(0x10000, { size: 20 }), to: FUZZED, data, value: 0n };
      return { seconds: n, blocks: 1, call };
    });
    write(folder, `corpus/coverage/${i}.txt`, formatEntry(steps, [action], 12_500_000));
  }
}

/** `prepare` lays out a folder, and gives the command to measure there and what it has to print. */
const JOBS = [
  {
    name: "source files, listed and searched",
    usual: 200,
    prepare({ folder, size }) {
      writeSources(folder, size);
      const search = ["search_source", { query: `f${size - 1}_9` }];
      return [tools(["list_contracts", {}], search), `function f${size - 1}_9`];
    },
  },
  {
    name: "source files, compiled to name a contract",
    usual: 200,
    async prepare({ folder, size, deploy, rpc }) {
      const address = await deploy();
      writeSources(folder, size);
      return [tools(["read_storage", { address, variable: "seen.1", rpc }]), "seen"];
    },
  },
  {
    name: "entries of an ABI",
    usual: 200,
    prepare({ folder, size }) {
      writeAbi(folder, size);
      return [cupel("inspect", "abi.json"), "move10"];
    },
  },
  {
    name: "logs, decoded",
    usual: 1000,
    async prepare({ size, deploy, rpc, run }) {
      const address = await deploy();
      const send = { to: address, function: "shout", args: [1000], gasLimit: 5_000_000, rpc };
      await run(tools(...range(size / 1000).map(() => ["send_tx", send])));
      return [tools(["read_events", { address, limit: 10_000, rpc }]), "Transfer("];
    },
  },
  {
    name: "calls in a trace, saved and opened",
    usual: 2000,
    async prepare({ size, deploy, rpc }) {
      const call = { to: await deploy(), function: "loop", args: [size], gasLimit: 2e9, rpc };
      const again = ["get_simulation", { includeStateDiff: true }];
      return [tools(["simulate_tx", call], again), "Busy seen.499: 0 →"];
    },
  },
  {
    name: "corpus entries of 50 calls, replayed",
    usual: 200,
    async prepare({ folder, size, run }) {
      write(folder, "Ledger.sol", LEDGER);
      const fuzz = cupel("fuzz", "Ledger.sol", "--workers", "1", "--test-limit", "1");
      await run(fuzz);
      writeCorpus(folder, size);
      return [[...fuzz, "--corpus-dir", "corpus"], `Replaying ${size} saved`];
    },
  },
];

async function measureCost(job, folder, size, rpc) {
  mkdirSync(folder, { recursive: true });
  const run = (command) => measure(command, { cwd: folder });
  async function deploy() {
    write(folder, "src/Busy.sol", BUSY);
    const { stdout } = await run(tools(["deploy_contract", { contract: "Busy", rpc }]));
    return /0x[0-9a-fA-F]{40}\b/.exec(stdout)[0];
  }
  const [command, expected] = await job.prepare({ folder, size, rpc, run, deploy });
  const cost = await run(command);
  const said = cost.stdout + cost.stderr;
  if (said.includes(expected)) return cost;
  throw new Error(`${job.name}: "${expected}" is not in:\n${said.slice(0, 2000)}`);
}

export async function scale({ factor }) {
  // Not inside the other parts' project, whose settings these would take.
  const root = realpathSync(mkdtempSync(join(tmpdir(), "cupel-scale-")));
  process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const anvil = await startAnvil();
  const rows = [];
  try {
    for (const [index, job] of JOBS.entries()) {
      console.error(`Measuring ${job.name}…`);
      const sizes = [job.usual, job.usual * factor];
      const costs = [];
      for (const [step, size] of sizes.entries()) {
        costs.push(await measureCost(job, join(root, `${index}-${step}`), size, anvil.url));
      }
      const [usual, large] = costs.map(({ cpuSeconds }) => cpuSeconds);
      const time = [usual.toFixed(1), large.toFixed(1), times(large / usual)];
      rows.push([job.name, whole(job.usual), ...time, ...costs.map(({ peakMb }) => whole(peakMb))]);
    }
  } finally {
    await anvil.stop();
  }
  const at = `at ${factor}×`;
  printTable(`Inputs at their usual size and ${at}, each in a new process`, [
    ["", "usual", "CPU s", at, "ratio", "peak MB", at],
    ...rows,
  ]);
}
