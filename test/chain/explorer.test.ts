import { createRequire } from "node:module";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { Explorer } from "../../src/chain/explorer/explorer.js";
import { type Connection, connect } from "../support/client.js";
import {
  ETHERSCAN_KEY,
  type Submission,
  startExplorers,
  UNSERVED_CHAIN,
} from "../support/explorer-front.js";
import { type Front, likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch, setEnv } from "../support/scratch.js";

const solc = createRequire(import.meta.url)("solc");

const GATE = `pragma solidity ^0.8.0;
import "lib/Rules.sol";
contract Gate {
  uint256 public height = 3;
  function pass(uint256 size) external view { Rules.fit(size, height); }
}`;
const RULES = `pragma solidity ^0.8.0;
library Rules {
  error TooTall(uint256 size);
  function fit(uint256 size, uint256 most) internal pure {
    if (size > most) revert TooTall(size);
  }
}`;
const at = (n: number) => `0x${(0xa000 + n).toString().padStart(40, "0")}` as const;
const [ON_SOURCIFY, ON_ETHERSCAN, FLAT, FORGED, UNVERIFIED] = [at(1), at(2), at(3), at(4), at(5)];

function compile(sources: Submission["sources"], settings: Submission["settings"], path: string) {
  const outputSelection = { "*": { Gate: ["abi", "evm.deployedBytecode.object"] } };
  const input = { language: "Solidity", sources, settings: { ...settings, outputSelection } };
  const { abi, evm } = JSON.parse(solc.compile(JSON.stringify(input))).contracts[path].Gate;
  const compilerVersion = solc.version().replace(/\.Emscripten.*/, "");
  const submission = { name: "Gate", path, abi, compilerVersion, sources, settings };
  return { submission, code: `0x${evm.deployedBytecode.object}` };
}

let anvil: Awaited<ReturnType<typeof startAnvil>>;
let explorers: Awaited<ReturnType<typeof startExplorers>>;
let mainnet: Front;
let cupel: Connection;
const project = scratch();

beforeAll(async () => {
  [anvil, explorers] = await Promise.all([startAnvil({}), startExplorers()]);
  const forward = likeRealNetwork(anvil.url);
  mainnet = await startFront((x) => (x.method === "eth_chainId" ? x.result("0x1") : forward(x)));

  const sources = { "src/Gate.sol": { content: GATE }, "vendor/Rules.sol": { content: RULES } };
  const settings = { optimizer: { enabled: true, runs: 777 }, remappings: ["lib/=vendor/"] };
  const gate = compile(sources, settings, "src/Gate.sol");
  const content = `${RULES}\n${GATE.replace(/import.*/, "")}`.replaceAll("\n", "\r\n");
  const flat = compile({ "Gate.sol": { content } }, {}, "Gate.sol");
  const forged = { ...sources, "vendor/Rules.sol": { content: RULES.replace(">", "<") } };
  explorers.sourcify.set(ON_SOURCIFY, gate.submission);
  explorers.sourcify.set(FORGED, { ...gate.submission, sources: forged });
  explorers.etherscan.set(ON_ETHERSCAN, gate.submission);
  explorers.etherscan.set(FLAT, { ...flat.submission, flattened: true });
  for (const address of [ON_SOURCIFY, ON_ETHERSCAN, FLAT, FORGED, UNVERIFIED]) {
    await rpc(anvil.url, "anvil_setCode", address, address === FLAT ? flat.code : gate.code);
  }
  const flags = ["--rpc", mainnet.url, "--allow-explorer"];
  cupel = await connect({ project, flags, env: explorers.env });
}, 60_000);

afterAll(async () => {
  await Promise.all([cupel?.close(), mainnet?.stop(), explorers?.stop(), anvil?.stop()]);
});

function freshExplorer() {
  for (const [name, value] of Object.entries(explorers.env)) setEnv(name, value);
  setEnv("CUPEL_HOME", scratch());
  explorers.requests.length = 0;
  return new Explorer(project);
}

test.each([
  ["Sourcify", ON_SOURCIFY],
  ["Etherscan", ON_ETHERSCAN],
])("read_source gives what %s has, checked against the deployed code", async (name, address) => {
  const main = await cupel.call("read_source", { address });
  expect(main).toMatchObject({ content: GATE, files: ["src/Gate.sol", "vendor/Rules.sol"] });
  expect(main.notes[0]).toContain(`from ${name}, and compiles to the deployed code`);
  expect((await cupel.call("read_source", { address, path: "Rules.sol" })).content).toBe(RULES);
});

test("a flattened file is compiled with the settings that Etherscan lists beside it", async () => {
  expect(await cupel.text("read_source", { address: FLAT })).toContain("compiles to the deployed");
});

test("source that makes other code is shown as such", async () => {
  const { notes } = await cupel.call("read_source", { address: FORGED });
  expect(notes[0]).toContain("does not compile to the deployed code");
});

test("storage is named by verified source, and never by source that makes other code", async () => {
  const read = { variable: "height" };
  expect(
    (await cupel.call("read_storage", { address: ON_SOURCIFY, ...read })).decoded,
  ).toBeDefined();
  await cupel.fail("read_storage", { address: FORGED, ...read });
});

test("a revert has lines from verified source, and only names from source that makes other code", async () => {
  const pass = (to: string) => cupel.call("simulate_tx", { to, function: "pass", args: [1] });
  expect(await pass(ON_SOURCIFY)).toMatchObject({
    revertReason: "TooTall(1)",
    stack: [
      { path: "vendor/Rules.sol", line: 5 },
      { path: "src/Gate.sol", line: 5 },
    ],
  });
  expect((await pass(FORGED)).stack).toEqual([
    { contract: "Gate", function: "pass", address: FORGED },
  ]);
});

test("an unverified contract is an error that says who was asked", async () => {
  const { message } = await cupel.fail("read_source", { address: UNVERIFIED });
  expect(message).toContain("Sourcify has not verified it");
});

test("no explorer is asked about a local chain, or without the flag", async () => {
  explorers.requests.length = 0;
  const local = await cupel.fail("read_source", { address: ON_SOURCIFY, rpc: anvil.url });
  expect(local.message).toContain("only about public networks");
  const plain = await connect({ project, flags: ["--rpc", mainnet.url], env: explorers.env });
  const refused = await plain.fail("read_source", { address: ON_SOURCIFY }).finally(plain.close);
  expect(refused.message).toContain("--allow-explorer");
  expect(explorers.requests).toEqual([]);
});

test("what was found is kept on disk", async () => {
  await freshExplorer().contract(1n, ON_ETHERSCAN);
  explorers.requests.length = 0;
  const again = await new Explorer(project).contract(1n, ON_ETHERSCAN);
  expect(again).toMatchObject({ explorer: "Etherscan", name: "Gate" });
  expect(explorers.requests).toEqual([]);
});

test("a rate limit is waited out, under HTTP 429 or Etherscan's 200", async () => {
  const explorer = freshExplorer();
  const result = "Max calls per sec rate limit reached (5/sec)";
  explorers.scripted.push({ status: 429, body: {} }, { status: 404, body: { match: null } });
  explorers.scripted.push({ status: 200, body: { status: "0", message: "NOTOK", result } });
  expect((await explorer.contract(1n, ON_ETHERSCAN))?.name).toBe("Gate");
});

test("a key that Etherscan echoes is hidden", async () => {
  const explorer = freshExplorer();
  explorers.scripted.push({ status: 404, body: { match: null } });
  explorers.scripted.push({ status: 200, body: { result: `Invalid API Key ${ETHERSCAN_KEY}` } });
  await expect(explorer.contract(1n, ON_ETHERSCAN)).rejects.toThrow("Invalid API Key [hidden].");
});

test("a chain that Sourcify does not serve is left to Etherscan", async () => {
  const explorer = freshExplorer();
  const chainId = BigInt(UNSERVED_CHAIN);
  expect((await explorer.contract(chainId, ON_ETHERSCAN))?.explorer).toBe("Etherscan");
  expect(await explorer.contract(chainId, UNVERIFIED)).toBeUndefined();
});

test("a wrong SOURCIFY_URL is an error, and not a contract without source", async () => {
  const explorer = freshExplorer();
  setEnv("SOURCIFY_URL", explorers.env.SOURCIFY_URL.replace("/server", ""));
  await expect(explorer.contract(1n, ON_SOURCIFY)).rejects.toThrow(/404.*Check SOURCIFY_URL/);
});

test.each([
  ["a day's limit", { result: "Max daily rate limit reached" }, /daily rate limit/],
  ["an empty list", { result: [] }, /answered: NOTOK/],
])("%s from Etherscan is an error at once", async (_, reply, words) => {
  const explorer = freshExplorer();
  explorers.scripted.push({ status: 404, body: { match: null } });
  explorers.scripted.push({ status: 200, body: { status: "0", message: "NOTOK", ...reply } });
  await expect(explorer.contract(1n, ON_ETHERSCAN)).rejects.toThrow(words);
});
