import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { downloadedSolcPath } from "../../src/project/compiler/installed.js";
import { BUNDLED_VERSION, versionFor } from "../../src/project/compiler/versions.js";
import { sourceText } from "../../src/project/sources/source.js";
import {
  installed,
  nativeSolc,
  open,
  scratch,
  setEnv,
  withoutWarmSolc,
} from "../support/scratch.js";

const CODE = { bytecode: true };

beforeEach(() => setEnv("PATH", withoutWarmSolc()));

describe("the version for some pragmas", () => {
  const choose = (pragmas: string[], installed: string[] = []) =>
    versionFor(
      pragmas.map((range, i) => ({
        name: `${i}.sol`,
        file: undefined,
        text: sourceText(`pragma solidity ${range};`),
      })),
      async () => installed,
    );

  test.each([
    [["^0.8.0", ">=0.6.2"], BUNDLED_VERSION],
    [["^0.8.0", "=0.8.19"], "0.8.19"],
    [[">=0.4.22<0.6.0"], "0.5.17"],
    [["^ 0.4.24"], "0.4.26"],
    [["0.6.6 || ^0.7.0", "<=0.7.4"], "0.7.4"],
    [["0.6.0 - 0.6.8"], "0.6.8"],
  ])("%j is %s", async (pragmas, version) => expect(await choose(pragmas)).toBe(version));

  test("one that is installed spares a download", async () => {
    expect(await choose(["^0.7.0"], ["0.6.12", "0.7.2"])).toBe("0.7.2");
  });

  test("pragmas that exclude each other are named", async () => {
    await expect(choose(["^0.7.0", "^0.8.0"])).rejects.toThrow(
      "0.sol wants ^0.7.0; 1.sol wants ^0.8.0",
    );
  });
});

describe.skipIf(process.platform === "win32")("native compilers", () => {
  test("one on the PATH is used", async () => {
    const bin = scratch();
    const solc = nativeSolc(bin);
    setEnv("PATH", bin + delimiter + process.env.PATH);
    await (await open(scratch({ "A.sol": "contract A {}" }))).build("A", {});
    expect(readFileSync(`${solc}.log`, "utf8")).toBe("compile\n");
  });

  test("one that the project ships is never run, even from the PATH", async () => {
    const root = scratch({
      "foundry.toml": '[profile.default]\nsolc = "./bin/solc"',
      "A.sol": "contract A {}",
    });
    mkdirSync(join(root, "bin"));
    const solc = nativeSolc(join(root, "bin"));
    setEnv("PATH", join(root, "bin") + delimiter + process.env.PATH);
    const { notes } = await (await open(root)).build("A", {});
    expect(notes).toEqual([expect.stringContaining("which cupel does not run")]);
    expect(existsSync(`${solc}.log`)).toBe(false);
  });
});

describe("a version that cannot be downloaded", () => {
  /** A registry that has no packages, and the paths that it was asked for. */
  async function emptyRegistry() {
    const asked: string[] = [];
    const server = createServer((request, response) => {
      asked.push(request.url ?? "");
      response.writeHead(404).end("{}");
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    return { asked, url: `http://127.0.0.1:${server.address().port}/` };
  }

  test("gives way to the bundled one where pragmas allow; the project's .npmrc has no say", async () => {
    const [ours, theirs] = [await emptyRegistry(), await emptyRegistry()];
    for (const name of ["npm_config_registry", "NPM_CONFIG_REGISTRY"]) setEnv(name, "");
    setEnv("npm_config_userconfig", join(scratch({ npmrc: `registry=${ours.url}` }), "npmrc"));
    for (const name of ["HOME", "XDG_CACHE_HOME"]) setEnv(name, scratch());
    const project = await open(
      scratch({
        ".npmrc": `registry=${theirs.url}`,
        "foundry.toml": '[profile.default]\nsolc = "0.8.3"',
        "Loose.sol": "pragma solidity ^0.8.0; contract Loose {}",
        "Pinned.sol": "pragma solidity 0.8.3; contract Pinned {}",
      }),
    );
    const { contract, notes } = await project.build("Loose", CODE);
    expect(contract.compiler).toEqual({ version: BUNDLED_VERSION, evmVersion: "istanbul" });
    expect(notes).toEqual([expect.stringContaining("solc 0.8.3 could not be downloaded")]);
    await expect(project.build("Pinned", CODE)).rejects.toMatchObject({
      code: "COMPILER_UNAVAILABLE",
    });
    expect([ours.asked.includes("/solc"), theirs.asked]).toEqual([true, []]);
  });
});

test("a compiler's file that holds another version is not used", async () => {
  for (const name of ["HOME", "XDG_CACHE_HOME"]) setEnv(name, scratch());
  mkdirSync(dirname(downloadedSolcPath("0.8.7")), { recursive: true });
  copyFileSync(join(installed("solc"), "soljson.js"), downloadedSolcPath("0.8.7"));
  const files = { "foundry.toml": '[profile.default]\nsolc = "0.8.7"', "A.sol": "contract A {}" };
  const project = await open(scratch(files));
  await expect(project.build("A", {})).rejects.toThrow(`holds solc ${BUNDLED_VERSION}`);
});

test.each(["0.8.26", "0.4.25"])("solc %s takes sources larger than its stack", async (version) => {
  const padded = (code: string) => `pragma solidity ${version}; ${code} // ${"é".repeat(700_000)}`;
  const project = await open(
    scratch({
      "A.sol": padded('import "./B.sol"; contract A is B {}'),
      "B.sol": padded('import "./C.sol"; contract B is C {}'),
      "C.sol": padded('import "./D.sol"; contract C is D {}'),
      "D.sol": padded("contract D { function last() public {} }"),
    }),
  );
  expect((await project.build("A", {})).contract.abi).toMatchObject([{ name: "last" }]);
});

test("solc 0.4.25 builds, links and outlines, and its lack of a layout is stated", async () => {
  const project = await open(
    scratch({
      "Old.sol": `pragma solidity 0.4.25;
        library L { function f() public pure returns (uint) { return 1; } }
        contract Base { function g() public; }
        contract Old { struct S { uint a; } S[] list; uint n;
          function Old() public { n = 1; }
          function set() public { S storage s = list[0]; s.a = L.f(); assembly { sstore(n_slot, 2) } } }`,
    }),
  );
  const { contract, contracts, notes } = await project.build("Old", {
    ...CODE,
    storageLayout: true,
  });
  expect(Object.keys(contract.runtime.links)).toEqual(["Old.sol:L"]);
  expect(contract.runtime.object).toMatch(/^0x[0-9a-f]+$/);
  expect(contracts.find(({ name }) => name === "Base")?.kind).toBe("abstract");
  expect(notes).toContainEqual(expect.stringContaining("no storage layout"));
  const { functions } = (await project.outline("Old")).outline;
  expect(functions.map(({ name, writes }) => [name, writes])).toEqual([
    ["constructor", ["n"]],
    ["set", ["list", "n"]],
  ]);
});

test("solc 0.4.25 gives the same code when a library's path is not ASCII", async () => {
  const source = `pragma solidity 0.4.25;
    library L { function f() public pure returns (uint) { return 1; } }
    contract Old { function g() public pure returns (uint) { return L.f(); } }`;
  const project = await open(scratch({ "Größe.sol": source, "Plain.sol": source }));
  const METADATA = /a165627a7a72305820.{64}0029$/;
  const getCode = async (path: string) =>
    (await project.build(`${path}:Old`, CODE)).contract.runtime.object.replace(METADATA, "");
  expect(await getCode("Größe.sol")).toBe(await getCode("Plain.sol"));
});

test("several contracts share a compile, unless they need different compilers", async () => {
  const project = await open(
    scratch({
      "A.sol": "library A { function a() public {} }",
      "Old.sol": "pragma solidity 0.4.25; contract Old { function old() public {} }",
      "B.sol": "library B { function b() public {} }",
    }),
  );
  const steps: string[] = [];
  const builds = await project.buildEach(["B", "Old", "A"], CODE, {
    progress: (step) => void steps.push(step),
  });
  expect(builds.map(({ contract }) => [contract.name, contract.compiler.version])).toEqual([
    ["B", BUNDLED_VERSION],
    ["Old", "0.4.25"],
    ["A", BUNDLED_VERSION],
  ]);
  expect(steps.filter((step) => step.startsWith("Compiling"))).toEqual([
    `Compiling A, B with solc ${BUNDLED_VERSION}`,
    "Compiling Old with solc 0.4.25",
  ]);
});
