// The MCP specification's own checks. The other scenarios call tools and prompts that only the
// suite's example server has.
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createServer } from "../../src/index.js";
import { startCli } from "../support/cli.js";
import { fixtureText } from "../support/fixtures.js";
import { startProcess } from "../support/process.js";
import { installed, scratch } from "../support/scratch.js";

const SUITE = join(installed("@modelcontextprotocol/conformance"), "dist/index.js");
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "dns-rebinding-protection",
];

async function expectToConform(url: string, scenario: string) {
  const command = [process.execPath, SUITE, "server", "--url", url, "--scenario", scenario];
  expect(await startProcess(command, { cwd: scratch() }).ended).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Passed: ([1-9]\d*)\/\1, 0 failed/),
  });
}

describe("the server", () => {
  const server = createServer();
  let url: string;
  beforeAll(async () => {
    url = await server.listen(0);
  });
  afterAll(() => server.close());

  test.each([...SCENARIOS, "prompts-list"])("passes %s", (name) => expectToConform(url, name));
});

describe("cupel fuzz --server", () => {
  let url: string;
  beforeAll(async () => {
    const cwd = scratch({ "Cellar.sol": fixtureText("live/Cellar.sol") });
    const args = ["fuzz", "Cellar.sol", "--server", "0", "--format", "text", "--workers", "1"];
    [, url] = await startCli(args, { cwd }).says(/listening on (\S+)\n/);
  });

  test.each(SCENARIOS)("passes %s", (name) => expectToConform(url, name));
});
