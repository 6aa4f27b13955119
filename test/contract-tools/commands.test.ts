import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { startAnvil } from "../../src/chain/anvil/anvil.js";
import { runCli } from "../support/cli.js";
import { input } from "../support/fixtures.js";
import { rpc } from "../support/node-front.js";
import { installed, scratch } from "../support/scratch.js";

const B = "0x0000000000000000000000000000000000001234";
const mixed = readFileSync(input("mixed-abi.json"), "utf8");

const run = (cwd: string, ...args: string[]) => runCli(args, { cwd, input: "" });

/** With CUPEL_TEST_INSTALL it is npm's own install. Else the checkout lends the dependencies. */
function install(folder: string) {
  if (process.env.CUPEL_TEST_INSTALL) {
    execSync("npm install --no-audit --no-fund", { cwd: folder, stdio: "pipe" });
    return;
  }
  const manifestIn = (path: string) => JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  const modules = join(folder, "node_modules");
  const { dependencies, devDependencies } = manifestIn(folder);
  execFileSync("tar", ["xzf", dependencies.cupel.replace("file:", "")], { cwd: folder });
  const needed = { ...manifestIn(join(folder, "package")).dependencies, ...devDependencies };
  for (const name of Object.keys(needed)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(installed(name), join(modules, name), "junction");
  }
  renameSync(join(folder, "package"), join(modules, "cupel"));
  execFileSync(process.execPath, [join(modules, "typescript/bin/tsc")], { cwd: folder });
}

test("inspect lists operations by kind, from a file in UTF-16 with a BOM and CRLF", async () => {
  const content = Buffer.from(`\uFEFF${mixed.replaceAll("\n", "\r\n")}`, "utf16le");
  expect((await run(scratch({ "Tank.json": content }), "inspect", "Tank.json")).stdout).toBe(`Tank

Read Operations (2 functions)
  level() → uint256  [level]
  depth() → uint256  [depth]

Write Operations (1 function)
  flush()  [flush]

Payable Operations (1 function)
  fill()  [fill]

Events (0)
  (none)

Errors (0)
  (none)
`);
});

test("validate says what is wrong and where, and --strict counts warnings", async () => {
  const folder = scratch({
    "bad.json": '{"abi": [\n{"type": "error", "name": "E", "inputs": [{"type": "adress"}]}]}',
    "loose.json": '[{"type": "function", "name": "f", "inputs": []}]',
  });
  const bad = await run(folder, "validate", "bad.json");
  expect(bad.code).toBe(1);
  expect(bad.stdout).toContain(
    'bad.json:2:52 at abi[0].inputs[0].type: error: "adress" is not an ABI type. Did you mean address?',
  );
  const loose = await run(folder, "validate", "loose.json", "--json");
  expect(JSON.parse(loose.stdout)).toMatchObject({ valid: true, errors: 0, warnings: 1 });
  expect([loose.code, (await run(folder, "validate", "loose.json", "--strict")).code]).toEqual([
    0, 1,
  ]);
  expect((await run(folder, "serve", "--abi", "bad.json", "--address", B)).code).toBe(78);
});

test("generate overwrites nothing without --force, and writes down no key", async () => {
  const folder = scratch({ "abi.json": mixed, "mcp-server/README.md": "mine" });
  const output = join(folder, "mcp-server");
  const args = ["generate", "abi.json", "--read-only", "--rpc-url", "http://127.0.0.1:1/s3cr3t"];
  expect(await run(folder, ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--force"),
  });
  expect(readdirSync(output)).toEqual(["README.md"]);

  const { stdout } = await run(folder, ...args, "--force", "--json");
  const { files, tools } = JSON.parse(stdout);
  expect(tools).toEqual(["level", "depth"]);
  const texts = files.map((path) => readFileSync(join(output, path), "utf8"));
  expect([stdout, ...texts].join()).not.toContain("s3cr3t");
});

test("a generated package installs and serves outside the checkout", async () => {
  const anvil = await startAnvil({});
  onTestFinished(() => anvil.stop());
  // Returns its own balance, whatever is called.
  await rpc(anvil.url, "anvil_setCode", B, "0x475f5260205ff3");
  const folder = scratch({ "Tank.json": mixed });
  const flags = ["-a", B, "-o", "tank", "--rpc-url", anvil.url, "--json"];
  const { clientConfig } = JSON.parse(
    (await run(folder, "generate", "Tank.json", ...flags)).stdout,
  );
  install(join(folder, "tank"));

  const client = new Client({ name: "cupel-tests", version: "0" });
  const cwd = scratch();
  await client.connect(new StdioClientTransport({ ...clientConfig.mcpServers["tank-mcp"], cwd }));
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) =>
    (await client.callTool({ name, arguments: args })).structuredContent;
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["level", "depth", "fill", "flush"]);
  expect(await call("fill", { value: "7" })).toMatchObject({ sent: false, reverted: false });
  expect(await call("fill", { value: "5", simulate: false })).toMatchObject({ sent: true });
  expect(await call("level")).toMatchObject({ decoded: "5" });
  expect(readdirSync(cwd)).toEqual([]);
}, 480_000);
