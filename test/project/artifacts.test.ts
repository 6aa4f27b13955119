import { appendFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CupelError } from "../../src/primitives/errors.js";
import { decodeSourceMap, locationAt } from "../../src/project/bytecode/source-map.js";
import { Compiler } from "../../src/project/compiler/compiler.js";
import type { Build } from "../../src/project/types.js";
import { copyFixtures } from "../support/fixtures.js";
import { forge, installed, nativeSolc, open, scratch, write } from "../support/scratch.js";

const MAPPED = { bytecode: true, sourceMaps: true };
const json = (root: string, path: string) => JSON.parse(readFileSync(join(root, path), "utf8"));

function listLines(build: Build) {
  const places = [...decodeSourceMap(build.contract.runtime).values()].map(({ file, start }) =>
    build.sources?.[file] && start >= 0 ? locationAt(build.sources[file], start) : undefined,
  );
  return places.map((place) => place && `${place.path}: ${place.text}`);
}

test.skipIf(process.platform === "win32")(
  "forge's artifacts serve while sources, remappings and settings hold, and we compile the same bytes",
  async () => {
    const toml = "[profile.default]\noptimizer_runs = 500\n";
    const files = { "foundry.toml": toml, "src/Aaa.sol": "contract Aaa {}\r\n" };
    const root = copyFixtures(scratch(files), "inputs/nested");
    forge(root, "build", "--offline", "--use", nativeSolc(scratch()));
    const project = await open(root);
    const getOrigin = async (name: string) => (await project.build(name, MAPPED)).contract.origin;
    const found = await project.build("Both", MAPPED);
    expect([found.contract.origin, await getOrigin("Aaa")]).toEqual(["artifact", "artifact"]);
    expect(found.notes).toEqual([expect.stringContaining("as found")]);

    renameSync(join(root, "out"), join(root, ".out"));
    const compiled = await project.build("Both", MAPPED);
    expect(compiled.contract.origin).toBe("compiled");
    expect(compiled.contract.creation.object).toBe(
      json(root, ".out/Both.sol/Both.json").bytecode.object,
    );
    expect(listLines(found)).toEqual(listLines(compiled));
    renameSync(join(root, ".out"), join(root, "out"));

    const remappings = readFileSync(join(root, "remappings.txt"), "utf8");
    const dependency = "lib/left/lib/base/Version.sol";
    for (const [path, changed] of [
      ["foundry.toml", toml.replace("500", "501")],
      ["remappings.txt", remappings.replace("base/=lib/right", "base/=lib/left")],
      [dependency, `${readFileSync(join(root, dependency))}// edited`],
      [
        "out/Both.sol/Both.json",
        JSON.stringify({ ...json(root, "out/Both.sol/Both.json"), abi: [null] }),
      ],
    ]) {
      const before = readFileSync(join(root, path));
      write(root, { [path]: changed });
      expect(await getOrigin("Both"), path).toBe("compiled");
      write(root, { [path]: before });
      expect(await getOrigin("Both"), path).toBe("artifact");
    }
  },
);

test.skipIf(process.platform === "win32")(
  "packages that forge finds in node_modules give its bytes, whichever contract is built",
  async () => {
    const root = scratch({
      "foundry.toml": '[profile.default]\nlibs = ["node_modules"]\n',
      "src/Maker.sol": `import "@scope/kit/Part.sol"; import "plain/src/Tool.sol";
        contract Maker { Part part = new Part(); Tool tool = new Tool(); }`,
      "node_modules/@scope/kit/Part.sol": "contract Part {}",
      "node_modules/@scope/other/Other.sol": "contract Other {}",
      "node_modules/plain/src/Tool.sol": "contract Tool {}",
    });
    forge(root, "build", "--offline", "--use", nativeSolc(scratch()), "--out", ".out");
    const project = await open(root);
    for (const name of ["Maker", "Part", "Tool"]) {
      const { contract } = await project.build(name, { bytecode: true, fromSource: true });
      const { bytecode } = json(root, `.out/${name}.sol/${name}.json`);
      expect(contract.creation.object, name).toBe(bytecode.object);
    }
  },
);

describe.each(["hardhat-2", "hardhat-3"])("the artifacts of %s", (name) => {
  function checkout() {
    const root = copyFixtures(scratch(), `projects/${name}`);
    renameSync(join(root, "packages"), join(root, "node_modules"));
    return root;
  }

  test("serve without their compiler, with source maps into packages", async () => {
    const root = checkout();
    const steps: string[] = [];
    const build = await (await open(root)).build("Till", MAPPED, {
      progress: (s) => steps.push(s),
    });
    expect(build.contract.creation.object).toBe(
      json(root, "artifacts/contracts/Till.sol/Till.json").bytecode,
    );
    expect([build.contract.origin, steps]).toEqual(["artifact", ["Parsing the sources"]]);
    expect(listLines(build)).toContain("fees/Fees.sol: return amount / 100;");
  });

  test("are indexed by their own compiler if the bundled one cannot parse their source", async () => {
    const { compile } = Compiler.prototype;
    const spy = vi.spyOn(Compiler.prototype, "compile").mockImplementation(function (job, ...rest) {
      if (job.verbatim?.stopAfter) throw new CupelError("COMPILE_ERROR", "Old syntax.");
      return compile.call(this, job, ...rest);
    });
    onTestFinished(() => spy.mockRestore());
    const { contract, sources } = await (await open(checkout())).build("Till", MAPPED);
    const names = Object.values(sources).map(({ index }) => index.definitions[0]?.name);
    expect([contract.origin, names.sort()]).toEqual(["artifact", ["Fees", "Till"]]);
  });

  test("are stale once a dependency changes", async () => {
    const root = checkout();
    appendFileSync(join(root, "node_modules/fees/Fees.sol"), "// edited");
    const { contract } = await (await open(root)).build("Till", {});
    expect([contract.origin, contract.compiler.evmVersion]).toEqual(["compiled", "cancun"]);
  });
});

test("Uniswap's artifacts get their layout, and the errors that the ABI lacks", async () => {
  const root = installed("@uniswap/v4-core");
  const project = await open(root);
  const { contract, declarations } = await project.build("PoolManager", {
    ...MAPPED,
    storageLayout: true,
  });
  expect(contract.creation.object).toBe(
    json(root, "out/PoolManager.sol/PoolManager.json").bytecode.object,
  );
  // StateLibrary.POOLS_SLOT
  expect(contract.storageLayout?.storage.at(-1)).toMatchObject({ label: "_pools", slot: "6" });
  expect(declarations.map((item) => item.name)).toContain("PoolAlreadyInitialized");
  expect((await project.identify(contract.runtime.object, {}))?.contract.id).toBe(contract.id);
});
