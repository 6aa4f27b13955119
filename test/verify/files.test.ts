import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "@typescript/typescript6";
import { concat, getContractAddress, pad } from "viem";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runCli, startCli } from "../support/cli.js";
import { likeRealNetwork, rpc, startFront } from "../support/node-front.js";
import { scratch } from "../support/scratch.js";
import { compileWithSolc } from "../support/solc.js";
import { B, startVerifyChain, transact, type VerifyChain } from "../support/verify-chain.js";

const CREATE2_FACTORY = "0x4e59b44847b379578588920ca78fbf26c0b4956c";
const ARGUMENTS = concat([pad(B), pad("0x05")]);

let chain: VerifyChain;
let files: { "Kinds.ts": string; "check.ts": string };
let address: `0x${string}`;

/** A file as assay's users write it, on an artifact straight from solc. */
beforeAll(async () => {
  chain = await startVerifyChain();
  const { sources = {} } = await chain.project.build("Kinds", { sourceMaps: true });
  const outputSelection = {
    "*": { Kinds: ["storageLayout", "evm.bytecode", "evm.deployedBytecode"] },
  };
  const input = {
    language: "Solidity",
    sources: { "K.sol": { content: sources[0]?.content } },
    settings: { outputSelection },
  };
  const { storageLayout, evm } = compileWithSolc(input).contracts["K.sol"].Kinds;
  const [bytecode, deployedBytecode] = [evm.bytecode, evm.deployedBytecode].map(
    ({ object, linkReferences, immutableReferences }) => ({
      object,
      linkReferences,
      immutableReferences,
    }),
  );
  const initCode = concat([`0x${bytecode.object}`, ARGUMENTS]);
  const receipt = await transact(chain.url, {
    to: CREATE2_FACTORY,
    data: concat([pad("0x01"), initCode]),
  });
  address = getContractAddress({
    opcode: "CREATE2",
    from: CREATE2_FACTORY,
    salt: pad("0x01"),
    bytecode: initCode,
  });
  const [cap, bias] = Object.keys(deployedBytecode.immutableReferences);
  files = {
    "Kinds.ts": `export default ${JSON.stringify({ storageLayout, bytecode, deployedBytecode })} as const;`,
    "check.ts": `
import { defineCreationBytecodeLayout, defineDeployedBytecodeLayout, defineStorageLayout, validateEVM } from "@cmichel/assay";
import type { StorageAssertion, StorageLayout } from "@cmichel/assay";
import artifact from "./Kinds.js";

const owner: \`0x\${string}\` = "${B}";
const main = { contract: "K.sol:Kinds", label: "height", offset: 0, type: "word", slot: "0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500" } as const;
const byHand = { types: { ...artifact.storageLayout.types, word: { encoding: "inplace", label: "uint256", numberOfBytes: "32" } }, storage: [...artifact.storageLayout.storage, main] } as const satisfies StorageLayout;
const layout = defineStorageLayout(byHand);
await validateEVM({
  deployment: { chain: "anvil", address: "${address}", blockNumber: ${Number(receipt.blockNumber)} },
  meta: { contractName: "Kinds" },
  creation: {
    initCode: {
      layout: defineCreationBytecodeLayout(artifact.bytecode),
      source: { type: "transaction", hash: "${receipt.transactionHash}" },
      assertions: () => ({
        constructorArgs: "${ARGUMENTS}",
        ignoredRegions: [{ offset: 10, length: 2 }],
      }),
    },
    runtimeCode: {
      layout: defineDeployedBytecodeLayout(artifact.deployedBytecode),
      assertions: () => ({
        immutables: [
          { astId: "${cap}", varName: "cap", value: 5n },
          { astId: "${bias}", varName: "bias", value: -1n },
        ],
      }),
    },
  },
  storage: {
    layout,
    assertions: (s: StorageAssertion<typeof layout>) => {
      s.add("owner", owner);
      s.add("tick", -5n);
      s.add("phase", 1n);
      s.add("price", -7n);
      s.add("title", "short");
      s.add("essay", "a text that is longer than thirty-one bytes, café");
      s.add("blob", "0x00ff");
      s.add("trio", [1n, 0n, 3n]);
      s.add("history.length", 1n);
      s.add("history.0", { minter: true, since: 9n });
      s.add(\`roles.\${owner}.since\`, 4n);
      s.add('tags."a.b".-3', "0xdeadbeef");
      s.add("ladders.-2.true", [8n]);
      s.add("height", 3n);
    },
  },
});`,
  };
});
afterAll(() => chain.stop());

const edited = (from: string | RegExp, to: string) => {
  expect(files["check.ts"]).toMatch(from);
  return files["check.ts"].replace(from, to);
};

test("assay's file runs where nothing is installed, and again with no node", async () => {
  let isDown = false;
  const front = await startFront((exchange) =>
    isDown ? exchange.error(-32000, "down") : likeRealNetwork(chain.url)(exchange),
  );
  onTestFinished(front.stop);
  const encoded = 'encodeAbiParameters([{ type: "address" }, { type: "uint256" }], [owner, 5n])';
  const withViem = `import { encodeAbiParameters } from "viem";${edited(`"${ARGUMENTS}"`, encoded)}`;
  const folder = scratch({ ...files, "viem.ts": withViem });
  const run = (file = "check.ts") =>
    runCli(["verify", file], { cwd: folder, env: { ANVIL_RPC_URL: front.url } });
  const { code, stdout } = await run("viem.ts");
  expect(code).toBe(0);
  expect(stdout).toContain(`VERIFIED: Kinds at ${address}`);
  expect(stdout).toContain("Ignored in the init code: 2 bytes at 10");
  isDown = true;
  expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining("from the cache") });

  // Only a block that is not final is asked about again.
  isDown = false;
  await rpc(chain.url, "anvil_mine", 70);
  front.methods.length = 0;
  expect((await run()).code).toBe(0);
  expect(new Set(front.methods)).toEqual(new Set(["eth_getBlockByNumber", "eth_blockNumber"]));
  front.methods.length = 0;
  expect((await run()).stdout).toMatch(/^VERIFIED: .* \(there may be later ones\)$/m);
  expect(front.methods).toEqual([]);
});

test("a file that leaves out code or storage is partial, and never called verified", async () => {
  const partial = {
    "slots.ts": edited("    layout,\n", "    layout, partial: true,\n"),
    "storage.ts": edited(/ {2}storage: \{\n.*(?=\}\);$)/s, ""),
    "code.ts": edited(/ {2}creation: \{.*?\n {2}\},/s, ""),
    "hidden.ts": edited(
      /immutables: \[.*?\],/s,
      "ignoredRegions: [{ offset: 0, length: artifact.deployedBytecode.object.length / 2 }]",
    ),
  };
  const all = Object.keys(partial).map((name) => `await import("./${name}");`);
  const folder = scratch({ ...files, ...partial, "all.ts": all.join("") });
  const { code, stdout } = await runCli(["verify", "all.ts", "--json", "--rpc", chain.url], {
    cwd: folder,
  });
  expect(JSON.parse(stdout)).toMatchObject({
    verified: false,
    files: [{ verified: false, verdicts: Array(4).fill({ verified: false, status: "partial" }) }],
  });
  expect(code).toBe(0);
});

test("a header whose hash cannot be recomputed leaves the job undone, unless the file trusts it", async () => {
  const front = await startFront(async (exchange) => {
    if (exchange.method !== "eth_getBlockByNumber") return likeRealNetwork(chain.url)(exchange);
    const block = (await exchange.ask(chain.url)).result;
    return exchange.result({ ...block, gasLimit: "0x1", extDataHash: "0x" });
  });
  onTestFinished(front.stop);
  const folder = scratch({
    ...files,
    "slots.ts": `${edited("    layout,\n", "    layout, partial: true,\n")} console.log("went on");`,
    "trusting.ts": edited("blockNumber:", "trustHeader: true, blockNumber:"),
  });
  const run = (...args: string[]) =>
    runCli(["verify", ...args, "--rpc", front.url], { cwd: folder });
  const { code, stdout, stderr } = await run("slots.ts", "--junit", "r.xml", "--sarif", "r.sarif");
  expect([code, stdout]).toEqual([2, expect.stringContaining("NOT VERIFIED (other-header)")]);
  expect(stderr).not.toContain("went on");
  expect(readFileSync(join(folder, "r.xml"), "utf8")).toContain("<error");
  expect(readFileSync(join(folder, "r.sarif"), "utf8")).toMatch(/"executionSuccessful": ?false/);
  expect(await run("trusting.ts")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("PARTIAL CHECK"),
  });
});

test("other metadata is a mismatch until its hash is ignored, which once in the init code does", async () => {
  const digest = /(?<=a2646970667358221220)[0-9a-f]{64}/g;
  const offset = "artifact.bytecode.object.indexOf('a2646970667358221220') / 2 + 10";
  const folder = scratch({
    "Kinds.ts": files["Kinds.ts"].replace(digest, "ab".repeat(32)),
    "strict.ts": files["check.ts"],
    "lenient.ts": edited("offset: 10, length: 2", `offset: ${offset}, length: 32`),
  });
  const { stdout } = await runCli(
    ["verify", "strict.ts", "lenient.ts", "--json", "--rpc", chain.url],
    { cwd: folder },
  );
  expect(JSON.parse(stdout).files.map(({ verdicts }) => verdicts[0])).toMatchObject([
    {
      status: "mismatch",
      notes: expect.arrayContaining([expect.stringContaining("to ignoredRegions")]),
    },
    { status: "verified", codeMatch: "metadata" },
  ]);
});

test("each fault in a file gets its own result, whatever the file does with it", async () => {
  const faults = {
    "argument.ts": [edited(ARGUMENTS, concat([pad(B), pad("0x06")])), "constructor arguments"],
    "immutable.ts": [edited(/.*"bias".*/, ""), "(not asserted)"],
    "caught.ts": [
      edited(/await (.*)"short"(.*);$/s, '$1"shirt"$2.catch(() => {});'),
      '\\"shirt\\"',
    ],
    "late.ts": [
      edited('s.add("tick", -5n);', '$& setTimeout(() => s.add("tick", 1n));'),
      "too late",
    ],
    "halfway.ts": [`${files["check.ts"]} process.exitCode = 1;`, "set the exit code 1"],
    "hash.ts": [edited("blockNumber:", `blockHash: "${pad("0x01")}", blockNumber:`), "reorganised"],
    "chain.ts": [edited('"anvil"', "1"), "serves chain 31337"],
    "misspelt.ts": [edited("  storage: {", "  storgae: {"), "storgae"],
    "idle.ts": ["console.log('hello');", "never calls validateEVM"],
    "exits.ts": ["process.exit(0);", "ended its process"],
    "wide.ts": [Buffer.from("\ufeffconsole.log(1);", "utf16le"), "Unexpected character"],
  };
  const folder = scratch({
    ...files,
    ...Object.fromEntries(Object.entries(faults).map(([name, [text]]) => [name, text])),
  });
  const { code, stdout } = await runCli(
    ["verify", ...Object.keys(faults), "--json", "--rpc", chain.url],
    { cwd: folder },
  );
  expect(code).toBe(1);
  const results = JSON.parse(stdout).files;
  for (const [i, [name, [, words]]] of Object.entries(faults).entries()) {
    expect(results[i], name).toMatchObject({ file: name, verified: false });
    expect(JSON.stringify(results[i]), name).toContain(words);
  }
});

test("a file in a busy loop ends when cupel is killed", async () => {
  const cwd = scratch({
    "loop.ts": 'require("node:fs").writeSync(2, String(process.pid)); for (;;);',
  });
  const { child: parent } = startCli(["verify", "loop.ts", "--rpc", chain.url], { cwd });
  const pid = Number(String(await once(parent.stderr, "data")));
  expect(pid).toBeGreaterThan(1);
  onTestFinished(() => void (parent.stderr.closed || process.kill(pid, "SIGKILL")));
  parent.kill("SIGKILL");
  // The file's process holds the same pipe, which closes only when both have ended.
  await once(parent, "close");
});

test("the type checker takes a right file and a scaffold, and refuses each wrong path or value", async () => {
  const wrong = [
    's.add("ownr", owner)',
    's.add("owner", 5n)',
    's.add("tick", "5")',
    's.add("roles", true)',
    's.add("roles.bob.since", 1n)',
    `s.add("roles.${B}.until", 1n)`,
    's.add("history.0", { minter: true })',
    's.add("history.first.since", 1n)',
    's.add("trio.length", 3n)',
    's.add("ladders.1.maybe", [])',
    's.add("ladders.1.true", [true])',
    's.add("title.0", "a")',
  ];
  const expectations = wrong.map((line) => `// @ts-expect-error\n${line};`).join("\n");
  const folder = scratch({
    ...files,
    "package.json": '{ "type": "module" }',
    "check.ts": edited('s.add("owner", owner);', `$&\n${expectations}`).replaceAll(
      "@cmichel/assay",
      "cupel/verify",
    ),
  });
  const scaffold = [
    "scaffold",
    await chain.deploy("Kinds", B, 5n),
    "--output",
    join(folder, "scaffold.ts"),
  ];
  expect(await runCli([...scaffold, "--rpc", chain.url], { cwd: chain.folder })).toMatchObject({
    code: 0,
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(
    fileURLToPath(new URL("../..", import.meta.url)),
    join(folder, "node_modules/cupel"),
    "junction",
  );
  const options = {
    strict: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: [],
  };
  const program = ts.createProgram(
    [join(folder, "check.ts"), join(folder, "scaffold.ts")],
    options,
  );
  const complaints = ts.getPreEmitDiagnostics(program).map(({ file, start = 0, messageText }) => {
    return `${file?.text.slice(start, start + 70)}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`;
  });
  expect(complaints).toEqual([]);
});
