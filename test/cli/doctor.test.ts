import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { startFront } from "../support/node-front.js";
import { scratch, withoutWarmSolc } from "../support/scratch.js";

/** Runs with no variables but these, and a home in which no compiler is installed. */
function doctor(cwd: string, flags: string[], variables = {}) {
  const home = scratch();
  const env = { PATH: withoutWarmSolc(), HOME: home, USERPROFILE: home, ...variables };
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  return runCli(["doctor", ...flags], { cwd, env: { ...unset, CUPEL_HOME: undefined, ...env } });
}

test("a count of files names the subfolder that it is of", async () => {
  const folder = scratch({ "foundry.toml": "", "src/A.sol": "", "src/part/B.sol": "" });
  const { stdout } = await doctor(folder, ["--project", "src/part"]);
  expect(stdout).toContain(`at ${folder}, with 1 Solidity file in src/part.`);
});

test("a sound setup passes, and nothing is written or asked of a node", async () => {
  const front = await startFront(({ result }) => result("0x1"));
  onTestFinished(front.stop);
  const folder = scratch({ "A.sol": "contract A {}" });
  const { code, stdout } = await doctor(folder, [], { RPC_URL: front.url });
  expect(stdout).toMatch(/^ok +anvil +\d+\.\d+/m);
  expect(stdout).toContain("with 1 Solidity file.");
  expect([code, readdirSync(folder), front.methods]).toEqual([0, ["A.sol"], []]);
});

test("each fault is named with its remedy, and no key is shown", async () => {
  const folder = scratch({
    "foundry.toml": "",
    "src/A.sol": 'import "solmate/ERC20.sol";',
    "src/Old.sol": "pragma solidity 0.5.3;",
  });
  const { code, stdout } = await doctor(folder, ["--json"], {
    PRIVATE_KEY: "0x5ec2e7",
    BASE_RPC_URL: "wss://127.0.0.1/5ec2e7",
    CUPEL_HOME: join(folder, "foundry.toml", "home"),
  });
  const { healthy, checks } = JSON.parse(stdout);
  const faults = checks.filter(({ status }) => status !== "ok");
  expect(faults.map(({ status, message }) => `${status}: ${message}`)).toEqual([
    expect.stringMatching(/^problem: .*Set CUPEL_HOME/),
    expect.stringMatching(/^warning: src\/A.sol:1 imports .*forge install/),
    expect.stringMatching(/^warning: It needs solc 0.5.3/),
    expect.stringMatching(/^problem: BASE_RPC_URL: .*WebSocket/),
    expect.stringMatching(/^problem: PRIVATE_KEY has 6 digits/),
  ]);
  expect([code, healthy, stdout.includes("5ec2e7")]).toEqual([1, false, false]);
});

test("a missing import names the files that need it, and is a problem only if all do", async () => {
  const folder = scratch({
    "Token.sol": "contract Token {}",
    "Base.sol": 'import "ds-test/test.sol";',
    "Token.t.sol": 'import "./Base.sol";',
  });
  const [whole, part] = await Promise.all([
    doctor(folder, []),
    doctor(folder, ["--project", "Token.t.sol"]),
  ]);
  expect(whole.stdout).toMatch(
    /^warning .*2 files of 3 cannot be compiled: Base.sol, Token.t.sol/m,
  );
  expect([whole.code, part.code]).toEqual([0, 1]);
});

test("a node that is given is asked what it is", async () => {
  const anvil = await startAnvil();
  onTestFinished(anvil.stop);
  const { stdout } = await doctor(scratch(), ["--rpc", anvil.url]);
  expect(stdout.match(/^\w+ +node .*/gm)).toEqual([
    expect.stringMatching(/^ok.*chain 31337, at block 0. It is a development node/),
  ]);
});
