// Starts `cupel serve` and talks to it as any MCP client would.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { resolve } = createRequire(import.meta.url);
const CUPEL = fileURLToPath(new URL("../../bin/cupel.js", import.meta.url));
const CALL_TIMEOUT_MS = 120_000;

export function getFolder(npmPackage) {
  return dirname(resolve(`${npmPackage}/package.json`));
}

/** Runs `story` against a server on the project. Its working files go to a temporary folder. */
export async function withServer(project, story) {
  const home = mkdtempSync(join(tmpdir(), "cupel-demo-"));
  const client = new Client({ name: "cupel-demo", version: "1" });
  try {
    // cupel would download the compiler that Uniswap pins. This copy keeps the demo offline.
    const compilers = join(home, "cupel", "solc", "0.8.26");
    mkdirSync(compilers, { recursive: true });
    copyFileSync(resolve("solc-0.8.26/soljson.js"), join(compilers, "soljson.cjs"));

    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [CUPEL, "serve", "--project", project],
      env: { CUPEL_HOME: home, XDG_CACHE_HOME: home },
      stderr: "ignore",
    });
    await client.connect(transport);
    await story((name, args) => call(client, name, args));
  } finally {
    await client.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function call(client, name, args) {
  const result = await client.callTool({ name, arguments: args }, { timeout: CALL_TIMEOUT_MS });
  if (result.isError)
    throw new Error(`${name} failed: ${JSON.parse(result.content[0].text).message}`);
  return result.structuredContent;
}
