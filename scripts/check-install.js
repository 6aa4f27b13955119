// Installs cupel as a stranger would, from npm's tarball and from a git URL, and uses both copies.
import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { tsc } from "./tsc.js";

const LIMIT_MS = 600_000;
const UNTRACKED = ["node_modules", "dist", ".git", ".cupel"];

const FLAG = `contract Flag {
  bool raised;
  function raise() external { raised = true; }
  function echidna_lowered() external view returns (bool) { return !raised; }
}`;

// It is JavaScript too, so the one text is both run and type-checked.
const PROGRAM = `import { createServer, fuzz, simulate, validateEVM } from "cupel";
import { defineStorageLayout } from "cupel/verify";

console.log([createServer, fuzz, simulate, validateEVM, defineStorageLayout].map((it) => typeof it).join());
// @ts-expect-error: were the types missing, this would pass for any.
export const wrong = () => createServer({ readOnly: "yes" });
`;

const checkout = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "cupel-install-"));
const started = Date.now();

/** Gives the output. A command that ends with another code than `expected` fails the check. */
async function run(cwd, command, expected = 0) {
  const outcome = await promisify(exec)(command, { cwd, timeout: LIMIT_MS }).catch(
    (error) => error,
  );
  const { code = 0, killed, stdout, stderr } = outcome;
  assert.ok(!killed, `${command} took more than ${LIMIT_MS / 1000} s.`);
  assert.equal(code, expected, `${command} ended with ${code}:\n${stdout}\n${stderr}`);
  return stdout.trim();
}

function say(message) {
  console.log(`${Math.round((Date.now() - started) / 1000)} s: ${message}`);
}

async function tarball() {
  await run(checkout, `npm pack --pack-destination "${scratch}"`);
  const name = readdirSync(scratch).find((it) => it.endsWith(".tgz"));
  return join(scratch, name);
}

/** A repository of the files as they are now, committed or not. */
async function gitUrl() {
  const folder = join(scratch, "repository");
  cpSync(checkout, folder, { recursive: true, filter: (it) => !UNTRACKED.includes(basename(it)) });
  const author = "-c user.name=cupel -c user.email=cupel@localhost -c commit.gpgsign=false";
  await run(folder, `git init -q && git add -A && git ${author} commit -qm cupel`);
  return `git+${pathToFileURL(folder)}`;
}

async function serve(folder) {
  const client = new Client({ name: "check-install", version: "0" });
  const args = [join(folder, "node_modules", "cupel", "bin", "cupel.js"), "serve"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: folder }));
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input }, { timeout: LIMIT_MS });
    assert.ok(!result.isError, `${name} failed: ${result.content[0].text}`);
    return result.structuredContent;
  };
  try {
    const { address } = await call("deploy_contract", { contract: "Flag" });
    const { decoded } = await call("simulate_tx", { to: address, function: "echidna_lowered" });
    assert.equal(decoded, true);
  } finally {
    await client.close();
  }
}

async function installAndUse(way, source) {
  const folder = join(scratch, `${way} é`);
  mkdirSync(folder);
  // Without a manifest, npm would look for a project in the folders above.
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  await run(folder, `npm install "${await source}"`);
  say(`installed from ${way}`);

  const files = { "Flag.sol": FLAG, "program.js": PROGRAM, "program.ts": PROGRAM };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const report = await run(
    folder,
    "npx --no cupel fuzz Flag.sol --workers 1 --test-limit 200 --json",
    1,
  );
  assert.equal(JSON.parse(report).tests[0].status, "solved");
  await serve(folder);
  assert.match(await run(folder, "node program.js"), /^(function,?){5}$/);
  say(`fuzz, serve and import work from ${way}`);
  assert.equal(tsc(folder, "--strict", "--module", "nodenext", "--noEmit", "program.ts"), "");
  say(`the types hold from ${way}`);
}

try {
  const outcomes = await Promise.allSettled([
    installAndUse("git", gitUrl()),
    installAndUse("a tarball", tarball()),
  ]);
  const failures = outcomes.filter(({ status }) => status === "rejected");
  if (failures.length > 0) throw new AggregateError(failures.map(({ reason }) => reason));
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
