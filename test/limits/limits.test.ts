import { mkdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { encodeAbiParameters, parseAbiParameters, toHex } from "viem";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { startCrowdedNode } from "../support/crowded-node.js";
import { likeRealNetwork, startFront } from "../support/node-front.js";
import { startProcess } from "../support/process.js";
import { type Files, scratch, write } from "../support/scratch.js";

const PAGE = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
const REFUSED = new Map(
  PAGE.split("\n")
    .map((line) => line.split("|").map((cell) => cell.trim()))
    .filter((cells) => cells[3]?.startsWith("refused"))
    .map(([, what, limit]) => [what, limit]),
);

function parseLimit(what: string) {
  const [, digits, unit] = /^([\d,]+)( [KM]iB| s)?$/.exec(REFUSED.get(what) ?? "") ?? [];
  if (!digits) throw new Error(`docs/limits.md has no figure for a refusal of ${what}.`);
  return Number(digits.replaceAll(",", "")) * ({ " KiB": 2 ** 10, " MiB": 2 ** 20 }[unit] ?? 1);
}

function expectNamed(what: string, message: string) {
  const figures = `${parseLimit(what)}|${REFUSED.get(what)}`;
  expect(message).toMatch(new RegExp(`\\b(${figures})\\b`));
  expect(message).not.toMatch(/fault in cupel|Past the cap|\n\s+at /);
  expect(message.length).toBeLessThan(8000);
}

const capped = (seconds: number, megabytes: number) => ({
  NODE_OPTIONS: `--import ${new URL("../support/cap.js", import.meta.url)}`,
  CAP_CPU_SECONDS: `${seconds}`,
  CAP_MB: `${megabytes}`,
  CUPEL_HOME: scratch(),
});

async function expectRefusal(what: string, run: ReturnType<typeof runCli>) {
  const { code, stdout, stderr } = await run;
  expectNamed(what, stdout + stderr);
  expect(code).toBe(2);
}

const list = <T>(length: number, item: (index: number) => T) =>
  Array.from({ length }, (_, index) => item(index));
const functions = (count: number) => list(count, (i) => `function f${i}()`);
const address = (index: number) => `0x${(0x10000 + index).toString(16).padStart(40, "0")}`;

/** Files, or the size of one that holds zeros. */
type Command = [files: Record<string, string | number>, ...args: string[]];
const fuzzing = (source: string | number, more: Files = {}): Command => [
  { "A.sol": source, ...more },
  ...["fuzz", "A.sol", "--contract", "A"],
];
const testing = (setting: string): Command => [
  {
    "foundry.toml": `[profile.default]\n${setting}`,
    "test/A.t.sol": "contract A { function test() public {} }",
  },
  "test",
];
const inspecting = (abi: unknown[]): Command => [
  { "abi.json": JSON.stringify(abi) },
  ...["inspect", "abi.json"],
];

const COMMANDS: Record<string, (past: number) => Command> = {
  "a source file": (past) => fuzzing(past),
  "operators in an expression": (past) =>
    fuzzing(`contract A { uint x = 1${" + 1".repeat(past)}; }`),
  "files that imports reach": (past) =>
    fuzzing(
      `${list(past, (i) => `import "./${i}.sol";`).join("")} contract A {}`,
      Object.fromEntries(list(past, (i) => [`${i}.sol`, ""])),
    ),
  "folders in a project": (past) => [Object.fromEntries(list(past, (i) => [`${i}/`, ""])), "fuzz"],
  "`foundry.toml`, `remappings.txt` or a Hardhat config": (past) => [
    { "foundry.toml": past, "src/A.sol": "" },
    "fuzz",
  ],
  "characters of a glob": (past) => testing(`skip = ["${"a".repeat(past)}"]`),
  "levels of braces in a glob": (past) =>
    testing(`skip = ["${"{".repeat(past)}${"}".repeat(past)}"]`),
  "compilation restrictions, or compiler profiles": (past) =>
    testing(`compilation_restrictions = [${list(past, () => '{ paths = "a", via_ir = true }')}]`),
  "an ABI or any other file": (past) => [{ "abi.json": past }, "inspect", "abi.json"],
  "entries of an ABI": (past) => inspecting(functions(past)),
  "parameters of a function, or fields of a struct": (past) =>
    inspecting([{ name: "f", inputs: list(past, () => ({ type: "bool" })) }]),
  "levels of a type": (past) =>
    inspecting([{ name: "f", inputs: [{ type: `bool${"[]".repeat(past)}` }] }]),
  "an Echidna or Medusa config": (past) => [
    { "A.sol": "", "c.yaml": past },
    "fuzz",
    "A.sol",
    "--config",
    "c.yaml",
  ],
  "different deployed codes that are looked up in the project": (past) => [
    ...fuzzing(`interface Vm { function etch(address, bytes calldata) external; }
      contract A {
        constructor() {
          Vm vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
          for (uint160 i; i < ${past}; i++) vm.etch(address(0xa000 + i), abi.encodePacked(hex"73", i));
        }
        function poke() public {}
        function echidna_true() public pure returns (bool) { return true; }
      }`),
    "--all-contracts",
  ],
};

test.each(Object.keys(COMMANDS))("the command line refuses past the limit of %s", async (what) => {
  const [files, ...args] = COMMANDS[what](parseLimit(what) + 1);
  const cwd = scratch();
  for (const [path, content] of Object.entries(files)) {
    if (path.endsWith("/")) mkdirSync(join(cwd, path));
    else write(cwd, { [path]: typeof content === "number" ? "" : content });
    if (typeof content === "number") truncateSync(join(cwd, path), content);
  }
  await expectRefusal(what, runCli(args, { cwd, env: capped(15, 400) }));
});

/** What limits-parts.js drives, with the megabytes that it may take. */
const PARTS = {
  "a contract's sources on an explorer": 400,
  "EVM memory in all frames": 1500,
  "data of a transaction": 400,
  "changes in a transaction": 400,
  "logs of a transaction": 400,
  "transient slots in a transaction": 400,
  "accounts, code and storage": 500,
  "slots changed by all transactions": 500,
  "values read of a fork": 1500,
  "campaigns running in a server": 400,
  "workers of a campaign": 400,
  "a worker's message": 400,
  "the target with its saved corpus": 1500,
};

test.each(Object.entries(PARTS))("a part refuses past the limit of %s", async (what, megabytes) => {
  const args = [fileURLToPath(new URL("limits-parts.js", import.meta.url)), what];
  args.push(`${parseLimit(what) + 1}`);
  if (what === "values read of a fork") {
    const anvil = await startAnvil();
    onTestFinished(anvil.stop);
    const front = await startFront(likeRealNetwork(anvil.url));
    onTestFinished(front.stop);
    args.push(front.url);
  }
  const options = { cwd: scratch(), env: capped(15, megabytes) };
  await expectRefusal(what, startProcess([process.execPath, ...args], options).ended);
});

describe("the server", () => {
  const SOURCE = `contract A {
    // ${"a".repeat(60)}!
    uint256[] values;
    function take(uint256[] calldata) external {}
    function echidna_true() external pure returns (bool) { return true; }
    ${list(33, (i) => `function f${i}() external {}`).join("\n")}
  }`;
  let project: string;
  let cupel: Connection;
  let to: string;

  beforeAll(async () => {
    project = scratch();
    write(project, { "A.sol": SOURCE });
    // One cap is for all that follows, the compiler and a campaign included.
    cupel = await connect({ project, env: capped(60, 1500) });
    to = (await cupel.call("deploy_contract", { contract: "A" })).address;
  });

  afterAll(async () => {
    await cupel.close();
  });

  const refusal = async (tool: string, args: object) => (await cupel.fail(tool, args)).message;
  const running = (code: string) =>
    refusal("simulate_tx", { to, gasLimit: 1e10, stateOverrides: { [to]: { code } } });
  const loading = (index: number, count: number, more = {}) => ({
    ...{ address: to, abi: functions(count), prefix: `p${index}` },
    ...more,
  });

  const piping = async (line: string) =>
    (await runCli(["serve"], { cwd: project, env: capped(15, 400), input: `${line}\n` })).stdout;

  /** Asks of a campaign until the last request, which has to be refused. */
  async function steering(tool: string, requests: object[]) {
    const config = { workers: 1, testLimit: 1e15 };
    await cupel.call("fuzz_start", { contract: "A", config });
    for (const request of requests.slice(0, -1)) await cupel.call(tool, request);
    const message = await refusal(tool, requests.at(-1) as object);
    await vi.waitUntil(async () => (await cupel.call("fuzz_status")).calls > 0, 60_000);
    await cupel.call("fuzz_stop");
    return message;
  }
  const configured = (config: object) => refusal("fuzz_start", { contract: "A", config });
  const executing = (transactions: string) => refusal("execute_sequence", { transactions });

  async function loadingDiamond(facets: number, functionsEach: number) {
    const selectors = list(functionsEach, (i) => toHex(i, { size: 4 }));
    const reply = encodeAbiParameters(parseAbiParameters("(address, bytes4[])[]"), [
      list(facets, () => [address(0), selectors]),
    ] as never);
    // It returns all that follows its first 14 bytes, the last of which is a DELEGATECALL.
    const code = `0x600e380380600e5f395ff35b5bf4${reply.slice(2)}`;
    await cupel.call("set_state", { address: address(9), code });
    return refusal("load_contract_tools", { address: address(9) });
  }

  const CALLS: Record<string, (past: number) => Promise<string>> = {
    async "a request over HTTP"(past) {
      const server = await connect({ project, transport: "http", env: capped(15, 400) });
      onTestFinished(server.close);
      const headers = { "content-type": "application/json", accept: "text/event-stream" };
      const reply = await fetch(`${server.url}`, {
        method: "POST",
        headers,
        body: " ".repeat(past),
      });
      expect(reply.status).toBe(413);
      return reply.text();
    },
    "a message over stdio": (past) => piping("{}".padStart(past)),
    "messages in a batch": (past) =>
      piping(JSON.stringify(list(past, (id) => ({ jsonrpc: "2.0", id, method: "ping" })))),
    "levels of a tool's arguments": (past) =>
      refusal("simulate_tx", { to, args: JSON.parse("[".repeat(past) + "]".repeat(past)) }),
    "characters of a search": (past) => refusal("search_source", { query: "a".repeat(past) }),
    "time for a search by regular expression": () =>
      refusal("search_source", { query: "(a+)+$", regex: true }),
    "characters of a signature": (past) =>
      refusal("simulate_tx", { to, function: "()".padStart(past, "f") }),
    "characters of a number": (past) => refusal("simulate_tx", { to, value: "0".repeat(past) }),
    "characters of a storage path": (past) =>
      refusal("read_storage", { address: to, variable: "a".repeat(past) }),
    "slots of a variable that is written": (past) =>
      refusal("set_state", { address: to, storage: { values: list(past - 1, () => 1) } }),
    "tools for a contract": (past) => refusal("load_contract_tools", loading(0, past)),
    "tools for a contract, with a filter": (past) =>
      refusal("load_contract_tools", loading(0, past, { filter: "f*" })),
    async "contract tools in a server"(past) {
      const at = (index: number) => ({ address: address(index), filter: "f*" });
      for (const index of [0, 1, 2]) {
        await cupel.call("set_state", { address: address(index), code: "0x00" });
      }
      for (const i of [0, 1]) await cupel.call("load_contract_tools", loading(i, past >> 1, at(i)));
      return refusal("load_contract_tools", loading(2, 1, at(2)));
    },
    "facets of a diamond": (past) => loadingDiamond(past, 1),
    "functions of a diamond": (past) => loadingDiamond(1, past),
    async "parts in which a node gives those blocks' logs"(past) {
      const front = await startFront(({ method, params, result, error }) => {
        if (method === "eth_getCode") return result("0x00");
        if (method !== "eth_getLogs") return result("0x10000");
        const [{ fromBlock, toBlock }] = params;
        return fromBlock === toBlock ? result([]) : error(-32602, "the range is too wide");
      });
      onTestFinished(front.stop);
      return refusal("read_events", { address: to, fromBlock: 1, toBlock: past, rpc: front.url });
    },
    async "slots listed, beyond those asserted"(past) {
      const { bytecode } = await cupel.call("read_bytecode", { address: to });
      const depth = Math.ceil(Math.log(past) / Math.log(16));
      const node = await startCrowdedNode(to as never, bytecode, depth);
      onTestFinished(node.stop);
      const claim = { address: to, contract: "A", storage: { "values.length": 0 }, rpc: node.url };
      const { status, reason } = await cupel.call("verify_deployment", claim);
      expect([status, reason]).toEqual(["too-large", expect.stringContaining("partial")]);
      expect(node.methods.filter((method) => method === "eth_getProof")).toHaveLength(1);
      const partial = await cupel.call("verify_deployment", { ...claim, partial: true });
      expect(partial.status).toBe("partial");
      return refusal("dump_storage", { address: to, rpc: node.url });
    },
    async "a reply of a node or a service"(past) {
      const body = gzipSync(Buffer.alloc(past), { level: 1 });
      const front = await startFront(
        () => {},
        (_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(body),
      );
      onTestFinished(front.stop);
      return refusal("read_bytecode", { address: to, rpc: front.url });
    },
    "blocks from `fromBlock` to `toBlock`": (toBlock) =>
      refusal("read_events", { address: to, fromBlock: 0, toBlock }),
    "`limit` of `read_events`": (limit) => refusal("read_events", { address: to, limit }),
    "blocks mined in a call": (advanceBlocks) => refusal("set_state", { advanceBlocks }),
    "entries of `storage` in `set_state`": (past) =>
      refusal("set_state", { address: to, storage: Object.fromEntries(list(past, (i) => [i, 1])) }),
    "characters of a snapshot's name": (past) =>
      refusal("create_snapshot", { name: "n".repeat(past) }),
    "transactions in a bundle": (past) =>
      refusal("simulate_bundle", { transactions: list(past, () => ({ to })) }),
    "`gasLimit`": (gasLimit) => refusal("simulate_tx", { to, gasLimit }),
    // An endless loop of SLOAD.
    "calls, logs and storage accesses in a trace": () => running("0x5b5f54505f56"),
    "`maxTraceNodes`": (maxTraceNodes) => refusal("simulate_tx", { to, maxTraceNodes }),
    "`maxTraceDepth`": (maxTraceDepth) => refusal("simulate_tx", { to, maxTraceDepth }),
    // MSTORE8 of the last byte.
    "EVM memory in a frame": (past) =>
      running(`0x5f63${(past - 1).toString(16).padStart(8, "0")}53`),
    "`seqLen`": (seqLen) => configured({ seqLen }),
    "`workers`": (workers) => configured({ workers }),
    "addresses in `sender`": (past) => configured({ sender: list(past, address) }),
    "`targetContracts`": (past) => configured({ targetContracts: list(past, (i) => `C${i}`) }),
    "entries of any other list of settings": (past) =>
      configured({ prefix: list(past, () => "a") }),
    "a step's delay, in seconds or blocks": (maxTimeDelay) => configured({ maxTimeDelay }),
    "injections at once": (past) =>
      steering(
        "inject_fuzz_transactions",
        list(past, (i) => ({ transactions: `take([${i}])` })),
      ),
    "functions sampled at once": (past) =>
      steering(
        "fuzz_sample",
        list(past, (i) => ({ function: `f${i}` })),
      ),
    "steps of a written sequence": (past) => executing("f0();".repeat(past)),
    "characters of a written sequence": (past) => executing("f0()".padStart(past, "f")),
    "values in a written call": (past) => executing(`take([${list(past, () => 1)}])`),
  };

  test.each(Object.keys(CALLS))("refuses past the limit of %s, and goes on", async (what) => {
    expectNamed(what, await CALLS[what](parseLimit(what) + 1));
    expect(await cupel.text("list_contracts")).toContain("A.sol");
  });

  test("and the rest are driven past every refusal of the page", () => {
    const known = [COMMANDS, PARTS, CALLS].flatMap(Object.keys);
    expect([...REFUSED.keys()].sort()).toEqual(known.sort());
  });
});
