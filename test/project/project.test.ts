import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { link, listLibraries } from "../../src/project/bytecode/link.js";
import { compareCode } from "../../src/project/bytecode/match.js";
import { decodeSourceMap, locationAt } from "../../src/project/bytecode/source-map.js";
import { openProject } from "../../src/project/project.js";
import { ownAndInstalled } from "../../src/project/sources/browse.js";
import { findSource } from "../../src/project/sources/lookup.js";
import { input } from "../support/fixtures.js";
import { installed, open, scratch, write } from "../support/scratch.js";

const CODE = { bytecode: true };
const returning = (name: string, value: number) =>
  `contract ${name} { function f() external pure returns (uint) { return ${value}; } }`;

describe("building", () => {
  test("libraries come in the order to deploy them, and link by position", async () => {
    const build = await (await open(input("Linked.sol"))).build("Linked", CODE);
    expect(listLibraries(build).map(({ name }) => name)).toEqual(["Twice", "Tally"]);
    const address = `0x${"ab".repeat(20)}` as const;
    const linked = link(build.contract.runtime, { "Linked.sol:Tally": address });
    expect(linked).toContain(`73${address.slice(2)}`);
    expect(compareCode(build.contract, linked)).toBe("exact");
    expect(() => link(build.contract.runtime, {})).toThrow("Linked.sol:Tally has no address");
  });

  test("code is generated for a contract and what it creates, and nothing else", async () => {
    const source = `import "./Broken.sol"; contract Unrelated {}`;
    const root = scratch({
      "A.sol": `contract Seed {} contract Child { Seed s = new Seed(); } contract Idle {}
        abstract contract Base { function f() external { new Child(); } } contract A is Base {}`,
      "Unrelated.sol": source,
    });
    const { contracts } = await (await open(root)).build("A", CODE);
    const generated = contracts.filter(({ runtime }) => runtime.object !== "0x");
    expect(generated.map(({ name }) => name).sort()).toEqual(["A", "Child", "Seed"]);
  });

  test.each([
    ["that nothing imports", {}, "v/V.sol"],
    ["that is imported by name", { "A.sol": 'import "v/V.sol";' }, "v/V.sol"],
    ["imported by path", { "A.sol": 'import "./node_modules/v/V.sol";' }, "node_modules/v/V.sol"],
    ["under forge", { "foundry.toml": "" }, "node_modules/v/V.sol"],
    ["that is remapped", { "remappings.txt": "v/=node_modules/v/" }, "node_modules/v/V.sol"],
  ])("a package's file %s has one name, however it is asked for", async (_, files, name) => {
    const project = await open(scratch({ "node_modules/v/V.sol": "contract V {}", ...files }));
    const tree = await project.sources();
    for (const path of ["v/V.sol", "node_modules/v/V.sol", "./node_modules/v/V.sol"]) {
      expect((await findSource(tree, path)).name).toBe(name);
    }
  });

  test("a package that is in use is searched whole, under the names that imports give", async () => {
    const root = scratch({
      "A.sol": 'import "@scope/used/One.sol";',
      "node_modules/@scope/used/One.sol": "contract One {}",
      "node_modules/@scope/used/more/Two.sol": "contract Two {}",
      "node_modules/@scope/unused/Two.sol": "contract Two {}",
    });
    const project = await open(root);
    expect((await project.build("Two", {})).contract.id).toBe("@scope/used/more/Two.sol:Two");
    const names = (await ownAndInstalled(await project.sources())).map(({ name }) => name);
    expect(names).toEqual(["A.sol", "@scope/used/One.sol", "@scope/used/more/Two.sol"]);
  });

  test("an edit is picked up, and what was built before needs no compiler", async () => {
    const root = scratch({ "A.sol": returning("A", 0x1111) });
    const project = await open(root);
    expect((await project.build("A", CODE)).contract.runtime.object).toContain("611111");
    write(root, { "A.sol": returning("A", 0x2222) });
    expect((await project.build("A", CODE)).contract.runtime.object).toContain("612222");
    const steps: string[] = [];
    await (await openProject(root)).build("A", CODE, { progress: (step) => steps.push(step) });
    expect(steps).toEqual([]);
  });

  test("layouts say what a value type wraps and an enum holds; free errors are declared", async () => {
    const [build] = await (await open(scratch())).buildSource(
      `type Price is int96; enum Side { Buy, Sell } struct Lot { Price p; Side[2] s; }
       error Late(Lot[] lots, address payable to); contract A { Price price; Side side; }`,
      { storageLayout: true },
    );
    const types = Object.values(build.contract.storageLayout.types);
    expect(types.map((type) => type.underlying ?? type.variants)).toEqual([
      ["Buy", "Sell"],
      "int96",
    ]);
    expect(build.declarations).toMatchObject([
      {
        name: "Late",
        inputs: [
          { type: "tuple[]", components: [{ type: "int96" }, { type: "uint8[2]" }] },
          { type: "address" },
        ],
      },
    ]);
  });

  test("lines are right after accents and CRLF, in a UTF-16 file", async () => {
    const lines = [
      "// ééééééééééééééééééééééééé €€€€€€€€€€",
      "contract A { uint x;",
      "function f() external {",
      "x = 7;",
      "}",
      "}",
    ];
    const root = scratch({ "A.sol": Buffer.from(`\uFEFF${lines.join("\r\n")}`, "utf16le") });
    const build = await (await open(root)).build("A", { sourceMaps: true });
    const code = Buffer.from(build.contract.runtime.object.slice(2), "hex");
    const ranges = [...decodeSourceMap(build.contract.runtime)];
    const [, { file, start }] = ranges.find(([pc]) => code[pc] === 0x55);
    expect(locationAt(build.sources[file], start)).toEqual({
      path: "A.sol",
      line: 4,
      text: "x = 7;",
    });
  });

  test("a stack too deep is compiled via IR, unless the project says how", async () => {
    const names = Array.from({ length: 18 }, (_, i) => `a${i}`);
    const source = `contract A { function f(${names.map((n) => `uint ${n}`)}) external pure returns (uint) {
      return ${names.join(" ^ ")}; } }`;
    const root = scratch({ "A.sol": source });
    const project = await open(root);
    expect((await project.build("A", CODE)).notes).toEqual([expect.stringContaining("via IR")]);
    write(root, { "foundry.toml": "[profile.default]\nvia_ir = false" });
    await expect(project.build("A", CODE)).rejects.toThrow("Stack too deep");
  });

  test("a cancelled compile ends at once and the next one works", async () => {
    const project = await open(scratch({ "A.sol": returning("A", 1) }));
    const controller = new AbortController();
    const task = {
      signal: controller.signal,
      progress: () => setTimeout(() => controller.abort(), 20),
    };
    await expect(project.build("A", CODE, task)).rejects.toMatchObject({ code: "CANCELLED" });
    expect((await project.build("A", CODE)).contract.name).toBe("A");
  });

  test("an expression that would keep solc busy for minutes is refused", async () => {
    const source = `contract A { uint a; uint b = a${" + a".repeat(3000)}; }`;
    await expect((await open(scratch())).buildSource(source, {})).rejects.toThrow(
      ":1 has an expression",
    );
  });

  test("a compiler error has the file, the line and solc's words", async () => {
    const root = scratch({
      "a/B.sol": "// é€\ncontract B {\n uint x = y;\n}",
      "A.sol": 'import "a/B.sol"; contract A {}',
    });
    await expect((await open(root)).build("A", {})).rejects.toMatchObject({
      code: "COMPILE_ERROR",
      message: expect.stringMatching(/a\/B\.sol:3\.\nDeclarationError: Undeclared identifier/),
      context: { path: "a/B.sol", line: 3 },
    });
  });

  test("a no-break space in the code is named", async () => {
    const project = await open(scratch({ "A.sol": "// é\ncontract\u00a0A {} contract B {}" }));
    await expect(project.build("B", {})).rejects.toThrow("The character there is U+00A0");
  });
});

describe("naming a contract", () => {
  const files = { "a/Vault.sol": "contract Vault {}", "b/Vault.sol": "contract Vault {}" };

  test.each([
    ["Vault", "AMBIGUOUS_CONTRACT", "a/Vault.sol:Vault, b/Vault.sol:Vault"],
    ["valut", "UNKNOWN_CONTRACT", "Did you mean Vault?"],
    ["a/Vault.sol:Safe", "UNKNOWN_CONTRACT", "It has Vault"],
    ["a/Valt.sol:Vault", "FILE_NOT_FOUND", "Did you mean a/Vault.sol?"],
    ["../Vault.sol:Vault", "PATH_TRAVERSAL", "out of the project"],
  ])("%s gives %s", async (name, code, words) => {
    const building = (await open(scratch(files))).build(name, {});
    await expect(building).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

describe("imports", () => {
  async function getImports(path: string) {
    const tree = await (await open(path)).sources();
    return Object.fromEntries((await tree.closure(await tree.own())).imports);
  }

  test("a context gives each dependency its own copy of another", async () => {
    const build = await (await open(input("nested"))).build("Both", { sourceMaps: true });
    expect(Object.values(build.sources).map(({ path }) => path)).toEqual([
      "lib/left/lib/base/Version.sol",
      "lib/left/src/Left.sol",
      "lib/right/lib/base/Version.sol",
      "lib/right/src/Right.sol",
      "src/Both.sol",
    ]);
  });

  test("two versions of one npm package stay apart", async () => {
    const root = scratch({
      "A.sol": 'import {V} from "v/V.sol"; import {U} from "u/U.sol"; contract A is V, U {}',
      "node_modules/v/V.sol": "contract V { function one() external {} }",
      "node_modules/u/U.sol": 'import {V} from "v/V.sol"; contract U is V {}',
      "node_modules/u/node_modules/v/V.sol": "contract V { function two() external {} }",
    });
    const { contract } = await (await open(root)).build("A", {});
    expect(contract.abi.map((item) => item.name)).toEqual(["one", "two"]);
  });

  test("one file finds the project around it", async () => {
    const project = await open(input("nested/src/Both.sol"));
    expect(project.root).toBe(input("nested"));
    expect((await project.declarations()).map(({ id }) => id)).toEqual(["src/Both.sol:Both"]);
  });

  test("one file without a project reaches its neighbours", async () => {
    const root = scratch({ "test/T.sol": 'import "../src/A.sol";', "src/A.sol": "" });
    expect(await getImports(join(root, "test/T.sol"))).toEqual({
      "test/T.sol": ["src/A.sol"],
      "src/A.sol": [],
    });
  });

  test("a project inside the opened folder imports by its own remappings", async () => {
    const root = scratch();
    cpSync(input("nested"), join(root, "nested"), { recursive: true });
    const imports = await getImports(root);
    expect(imports["nested/lib/right/src/Right.sol"]).toEqual([
      "nested/lib/right/lib/base/Version.sol",
    ]);
  });

  test("inline source imports a package by its own name, and can be named afterwards", async () => {
    const project = await open(installed("@openzeppelin/contracts"));
    await project.buildSource(
      `import "@openzeppelin/contracts/access/Ownable.sol"; import "./utils/Pausable.sol";
       contract Mine is Ownable(msg.sender), Pausable {}`,
      {},
    );
    const { contracts } = await project.build("Mine", {});
    expect(contracts.map(({ id }) => id)).toContain("access/Ownable.sol:Ownable");
  });

  test("a missing import names its line and the nearest file", async () => {
    const root = scratch({ "A.sol": '\nimport "./Valut.sol";', "Vault.sol": "" });
    await expect(getImports(root)).rejects.toThrow(
      /A.sol:2 imports "\.\/Valut.sol".*mean Vault.sol/,
    );
  });

  test.each([
    "../Outside.sol",
    "../Absent.sol",
    "ABSOLUTE",
    "out/Outside.sol",
    "./Link.sol",
    "./.env",
    "./Env.sol",
  ])("%s is out of reach", async (path) => {
    const top = scratch({ "Outside.sol": "", "p/.env": "KEY=1", "p/remappings.txt": "out/=../" });
    write(top, {
      "p/A.sol": `import ${JSON.stringify(path.replace("ABSOLUTE", join(top, "Outside.sol")))};`,
    });
    symlinkSync(join(top, "Outside.sol"), join(top, "p/Link.sol"));
    symlinkSync(join(top, "p/.env"), join(top, "p/Env.sol"));
    await expect(getImports(join(top, "p"))).rejects.toMatchObject({ code: "PATH_TRAVERSAL" });
  });
});

describe("recognising deployed code", () => {
  test("a comment changes only metadata, a constant changes the code", async () => {
    const source = readFileSync(input("Nursery.sol"), "utf8");
    const root = scratch({ "Nursery.sol": source });
    const project = await open(root);
    const deployed = (await project.build("Nursery", CODE)).contract.runtime.object;
    const compareWith = async (edited: string) => {
      write(root, { "Nursery.sol": edited });
      return compareCode((await project.build("Nursery", CODE)).contract, deployed);
    };
    expect(await compareWith(`${source}// more`)).toBe("metadata");
    expect(await compareWith(source.replace("height = 1", "height = 2"))).toBe("none");
  });

  test("a dependency's contract that nothing imports is found once it was named, by a later run too", async () => {
    const root = scratch({
      "package.json": "{}",
      "Own.sol": `import "dep/Used.sol";\n${returning("Own", 1)}`,
      "node_modules/dep/package.json": "{}",
      "node_modules/dep/Used.sol": returning("Used", 2),
      "node_modules/dep/Spare.sol": returning("Spare", 3),
    });
    const { runtime } = (await (await open(root)).build("Spare", CODE)).contract;
    const later = await openProject(root);
    onTestFinished(() => later.close());
    const found = await later.identify(runtime.object, { sourceMaps: true });
    expect(found?.contract.id).toBe("dep/Spare.sol:Spare");
    expect(found?.sources).toBeDefined();
    rmSync(join(root, "node_modules/dep/Spare.sol"));
    expect(await later.identify(runtime.object, {})).toBeUndefined();
  });

  test("of twins the exact one is found, whatever else in the project is broken", async () => {
    const root = scratch({
      "A.sol": returning("A", 1),
      "B.sol": returning("B", 1),
      "C.sol": returning("C", 2),
    });
    const project = await open(root);
    const getCode = async (name: string) =>
      (await project.build(name, CODE)).contract.runtime.object;
    const [b, c] = [await getCode("B"), await getCode("C")];
    rmSync(join(root, "C.sol"));
    write(root, { "D.sol": "contract D { oops }", "E.sol": "error Free(uint a);" });
    expect((await project.identify(b, {}))?.contract.name).toBe("B");
    expect(await project.identify(c, {})).toBeUndefined();
    expect((await project.allDeclarations()).map((item) => item.name)).toEqual(["f", "Free"]);
  });
});
