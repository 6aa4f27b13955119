// Code as a project's own tool deploys it, made here by solc with the settings that the tool uses.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { BUNDLED_VERSION } from "../../src/project/compiler/versions.js";
import { connect } from "../support/client.js";
import { rpc } from "../support/node-front.js";
import { type Files, scratch } from "../support/scratch.js";
import { compileWithSolc } from "../support/solc.js";

const [APP, LIBRARY] = [`0x${"a1".repeat(20)}`, `0x${"b2".repeat(20)}`];
const PLAIN =
  "contract App { function f(string memory s) external pure returns (string memory) { return s; } }";
const LINKED = `library Sums { function one() public pure returns (uint) { return 1; } }
  contract App { function f() external pure returns (uint) { return Sums.one(); } }`;

let anvil: Awaited<ReturnType<typeof startAnvil>>;
beforeAll(async () => {
  anvil = await startAnvil();
});
afterAll(() => anvil.stop());

function compile(content: string, settings: object, name = "App"): string {
  const outputSelection = { "*": { "*": ["evm.deployedBytecode.object"] } };
  const sources = { "App.sol": { content } };
  const { contracts } = compileWithSolc({
    language: "Solidity",
    sources,
    settings: { ...settings, outputSelection },
  });
  return `0x${contracts["App.sol"][name].evm.deployedBytecode.object}`;
}

async function place(address: string, code: string) {
  await rpc(anvil.url, "anvil_setCode", address, code);
  await rpc(anvil.url, "evm_mine");
}

async function startVerifier(files: Files) {
  const server = await connect({ project: scratch(files), flags: ["--rpc", anvil.url] });
  onTestFinished(server.close);
  const claim = { address: APP, contract: "App", storage: {}, blockNumber: "latest" };
  return { server, verify: () => server.call("verify_deployment", claim) };
}

const hardhat = (major: number) => ({
  "package.json": `{ "devDependencies": { "hardhat": "^${major}.0.0" } }`,
  "hardhat.config.js": `export default { solidity: "${BUNDLED_VERSION}" };`,
  "App.sol": PLAIN,
});

test("Hardhat 2 compiles for paris", async () => {
  await place(APP, compile(PLAIN, { evmVersion: "paris" }));
  const { verify } = await startVerifier(hardhat(2));
  expect(await verify()).toMatchObject({ verified: true, codeMatch: "exact" });
});

test("Hardhat 3 deploys with either of its profiles, and with no other settings", async () => {
  const { server, verify } = await startVerifier(hardhat(3));
  await place(APP, compile(PLAIN, {}));
  expect(await verify()).toMatchObject({ verified: true });
  await place(APP, compile(PLAIN, { optimizer: { enabled: true } }));
  const { verified, notes } = await verify();
  expect([verified, notes.join()]).toEqual([true, expect.stringContaining("profile production")]);
  expect(
    await server.text("scaffold_verification", { address: APP, blockNumber: "latest" }),
  ).toContain("App");
  await place(APP, compile(PLAIN, { optimizer: { enabled: true }, evmVersion: "paris" }));
  expect(await verify()).toMatchObject({ verified: false, codeMatch: "none" });
});

test("a library that foundry.toml links is checked at its address", async () => {
  const toml = `[profile.default]\nlibraries = ["App.sol:Sums:${LIBRARY}"]`;
  const { server, verify } = await startVerifier({ "foundry.toml": toml, "App.sol": LINKED });
  const settings = { libraries: { "App.sol": { Sums: LIBRARY } } };
  const placeLibrary = (source: string) =>
    place(LIBRARY, `0x73${LIBRARY.slice(2)}${compile(source, settings, "Sums").slice(44)}`);
  await place(APP, compile(LINKED, settings));
  await placeLibrary(LINKED);
  expect(await verify()).toMatchObject({ verified: true, codeMatch: "exact" });
  const file = await server.text("scaffold_verification", { address: APP, blockNumber: "latest" });
  expect(file).toMatch(new RegExp(`dependencies:.*address: "${LIBRARY}"`, "is"));
  await placeLibrary(LINKED.replace("return 1", "return 2"));
  expect(await verify()).toMatchObject({ verified: false, codeMatch: "none" });
});
