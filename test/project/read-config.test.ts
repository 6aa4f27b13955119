import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readConfig } from "../../src/project/config/read-config.js";
import { formatRemapping } from "../../src/project/sources/remappings.js";
import { input } from "../support/fixtures.js";
import { type Files, forge, installed, scratch, setEnv } from "../support/scratch.js";

const getConfig = (root: string) => readConfig(root, root);
const getSettings = async (files: Files) => (await getConfig(scratch(files))).settings;
const sources = (...paths: string[]) =>
  Object.fromEntries(paths.map((path) => [`${path}.sol`, ""]));

async function expectAsForge(root: string) {
  const ours = (await getConfig(root)).remappings.map(formatRemapping);
  expect(ours.sort()).toEqual(forge(root, "remappings").trim().split("\n").sort());
}

describe("remappings are those that forge prints", () => {
  test("for Uniswap v4", () => expectAsForge(installed("@uniswap/v4-core")));
  test("with contexts", () => expectAsForge(input("nested")));

  test.each<[string, Files]>([
    [
      "src, contracts or neither",
      sources("lib/a/src/A", "lib/b/contracts/B", "lib/c/C", "lib/d/x/y/D"),
    ],
    [
      "several folders",
      sources("lib/a/src/A", "lib/a/aux/X", "lib/b/contracts/B", "lib/b/specs/S"),
    ],
    ["tests only", sources("lib/a/test/A", "lib/b/src/x/B", "lib/b/demo/D")],
    [
      "deep source folders",
      sources("lib/a/pkg/contracts/A", "lib/b/contracts/src/v1/B", "lib/c/p/src/C"),
    ],
    [
      "nested dependencies",
      sources("lib/a/src/A", "lib/a/lib/b/src/B", "lib/a/lib/c/src/C", "lib/c/src/C"),
    ],
    [
      "libraries inside src",
      sources("lib/a/src/A", "lib/a/src/lib/L", "lib/b/src/B", "lib/b/src/lib/m/M"),
    ],
    [
      "a dependency's own configuration",
      {
        ...sources("lib/a/code/A", "lib/a/lib/b/contracts/B"),
        "lib/a/foundry.toml":
          '[profile.default]\nsrc = "code"\nremappings = ["@b/=lib/b/contracts/"]',
        "lib/a/remappings.txt": "bee/=lib/b/",
      },
    ],
    [
      "a configured dependency whose only src is that of its own dependency",
      {
        ...sources("lib/a/contracts/A", "lib/a/specs/S", "lib/a/lib/b/src/B"),
        "lib/a/foundry.toml": '[profile.default]\nsrc = "contracts"',
      },
    ],
    [
      "a configured dependency without sources",
      { ...sources("lib/a/src/A"), "lib/b/foundry.toml": "" },
    ],
    ["two copies of a dependency", sources("lib/a/A", "lib/b/src/B", "lib/b/lib/a/src/A")],
    [
      "both lists, without slashes",
      {
        ...sources("lib/a/src/A", "lib/b/src/B"),
        "foundry.toml": '[profile.default]\nremappings = ["a/=lib/b/", "z=lib/a/src"]',
        "remappings.txt": "a=lib/a\n\nX.sol=lib/a/src/A.sol\n",
      },
    ],
    [
      "detection switched off",
      {
        ...sources("lib/a/src/A"),
        "foundry.toml":
          '[profile.default]\nauto_detect_remappings = false\nremappings = ["q/=lib/a/"]',
      },
    ],
  ])("for %s", (_, files) =>
    expectAsForge(scratch({ "foundry.toml": "[profile.default]", ...files })),
  );
});

describe("foundry.toml", () => {
  const toml = `[profile.default]
solc_version = "0.8.20"
optimizer_runs = 1_000
via_ir = true
gas_limit = 9223372036854775807
[profile.lite]
via_ir = false`;

  test("FOUNDRY_PROFILE selects a profile over the default", async () => {
    const stated = { version: "0.8.20", optimizer: true, runs: 1000 };
    expect(await getSettings({ "foundry.toml": toml })).toMatchObject({ ...stated, viaIR: true });
    setEnv("FOUNDRY_PROFILE", "lite");
    expect(await getSettings({ "foundry.toml": toml })).toMatchObject({ ...stated, viaIR: false });
  });

  test("it reads the same as Windows saves it", async () => {
    const saved = Buffer.from(`\uFEFF${toml.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await getSettings({ "foundry.toml": saved })).toEqual(
      await getSettings({ "foundry.toml": toml }),
    );
  });

  test.each([
    ['"shared/base.toml"', "default"],
    ['{ path = "shared/base.toml", strategy = "replace-arrays" }', "default"],
    ['"shared/base.toml"', "lite"],
  ])("extends = %s gives what forge gives for the profile %s", async (base, profile) => {
    setEnv("FOUNDRY_PROFILE", profile);
    const root = scratch({
      "shared/base.toml": `${toml}\n[profile.default.optimizer_details]\nyul = true`.replace(
        "via_ir = true",
        'via_ir = true\nremappings = ["a/=lib/a/", "c/=lib/old/"]',
      ),
      "foundry.toml": `[profile.default]\nextends = ${base}\nremappings = ["b/=lib/b/", "c/=lib/c/"]
        optimizer_details = { cse = false }\n[profile.lite]\noptimizer_runs = 7`,
    });
    const theirs = JSON.parse(forge(root, "config", "--json"));
    const { settings, remappings } = await getConfig(root);
    expect(remappings.map(formatRemapping)).toEqual(theirs.remappings);
    expect(settings).toMatchObject({ viaIR: theirs.via_ir, runs: theirs.optimizer_runs });
    expect(settings.optimizerDetails).toEqual(theirs.optimizer_details);
  });

  test("a base that is missing, or outside the project, is named", async () => {
    const extending = (path: string) =>
      getSettings({ "foundry.toml": `[profile.default]\nextends = '${path}'` });
    await expect(extending("base.toml")).rejects.toThrow("base.toml, which does not exist");
    const outside = join(scratch({ "base.toml": toml }), "base.toml");
    await expect(extending(outside)).rejects.toMatchObject({ code: "PATH_TRAVERSAL" });
  });

  test.each([
    ['libraries = ["L.sol:L:0x01"]', "libraries must be a list of entries"],
    ['skip = ["a[b"]', "skip is not a valid glob"],
    ["compilation_restrictions = [{ via_ir = true }]", "restrictions[0].paths must be given"],
    ['compilation_restrictions = [{ paths = "a", version = "0.8.9" }]', "version must be a range"],
  ])("%s is refused", async (line, message) => {
    await expect(getSettings({ "foundry.toml": `[profile.default]\n${line}` })).rejects.toThrow(
      message,
    );
  });

  test("a syntax error gives the line without quoting the file", async () => {
    const failure = await getSettings({ "foundry.toml": 'key = "s3cret"\nvia_ir = yes' }).catch(
      (e) => e,
    );
    expect(failure).toMatchObject({
      code: "INVALID_CONFIG",
      message: expect.stringContaining("toml:2"),
    });
    expect(failure.message).not.toContain("s3cret");
  });

  test("a value of the wrong type is named", async () => {
    const files = { "foundry.toml": '[profile.default]\nvia_ir = "maybe"' };
    await expect(getSettings(files)).rejects.toThrow("via_ir must be true or false");
  });

  test("a link to a file outside is not read", async () => {
    const root = scratch();
    symlinkSync(join(scratch({ secret: "a=b" }), "secret"), join(root, "remappings.txt"));
    await expect(getConfig(root)).rejects.toMatchObject({ code: "PATH_TRAVERSAL" });
  });
});

describe("a Hardhat configuration is read as text", () => {
  test("literal settings count, computed ones do not", async () => {
    const program = `// solidity: "0.5.0",
      export default { solidity: { version: "0.8.24", settings: {
        optimizer: { enabled: true, runs: fast ? 1 : 999 }, viaIR: true } },
        gasReporter: { enabled: false } };`;
    expect(await getSettings({ "hardhat.config.ts": program })).toEqual({
      version: "0.8.24",
      optimizer: true,
      viaIR: true,
    });
  });

  test("a number may have an exponent", async () => {
    const program = 'export default { solidity: { version: "0.8.9", optimizer: { runs: 1e6 } } }';
    expect((await getSettings({ "hardhat.config.ts": program })).runs).toBe(1_000_000);
  });

  const optimized = (runs) => `settings: { optimizer: { enabled: true, runs: ${runs} } }`;
  const read = (solidity) =>
    getConfig(scratch({ "hardhat.config.js": `module.exports = { solidity: ${solidity} }` }));

  test("each listed compiler has its own settings", async () => {
    const config = await read(`{ compilers: [{ version: "0.8.19", ${optimized(1000)} },
      { ${optimized(200)}, version: "0.6.12" }, { version: "0.5.16" }] }`);
    expect(config.hasUnreadSettings).toBe(false);
    expect(config.settingsByVersion).toEqual({
      "0.8.19": { optimizer: true, runs: 1000 },
      "0.6.12": { optimizer: true, runs: 200 },
      "0.5.16": {},
    });
  });

  test.each([
    "shared",
    '{ version: "0.8.19", settings }',
    '{ version: "0.8.19", ...rest }',
    `{ version: "0.8.19", ${optimized("RUNS")} }`,
    '{ version: "0.8.19", settings: { optimizer: { details: { yul: false } } } }',
    '{ compilers: [OLD, { version: "0.8.19" }] }',
    '{ compilers: [{ version: "0.8.19" }], overrides: { "A.sol": { version: "0.8.9" } } }',
  ])("solidity: %s is known to be read in part at most", async (solidity) => {
    expect((await read(solidity)).hasUnreadSettings).toBe(true);
  });

  test.each([
    ['{ sources: "./b" }', "b", "test"],
    ['{ sources: ["./b", "./a"], tests: "./t" }', "b", "t"],
    ['{ sources: { solidity: ["a", "b"] }, tests: { mocha: "m", solidity: "t" } }', "a", "t"],
  ])("paths: %s has sources in %s and tests in %s", async (paths, source, tests) => {
    const program = `export default { paths: ${paths}, solidity: "0.8.24" }`;
    const root = scratch({ "hardhat.config.js": program, ...sources("a/A", "b/B") });
    expect(await getConfig(root)).toMatchObject({
      sourceFolder: join(root, source),
      testFolder: join(root, tests),
      settings: { version: "0.8.24" },
      hasUnreadSettings: false,
    });
  });

  test("each build profile has its own settings", async () => {
    const { settings, profiles } = await read(`{ profiles: { default: { version: "0.8.28" },
      production: { version: "0.8.30", ${optimized(9)} } } }`);
    expect(settings).toEqual({ version: "0.8.28" });
    expect(profiles.production).toMatchObject({
      settings: { version: "0.8.30", runs: 9 },
      settingsByVersion: { "0.8.30": { evmVersion: "prague" } },
    });
  });

  test("several compilers are a list to choose from", async () => {
    const program =
      'module.exports = { solidity: { compilers: [{ version: "0.6.12" }, { version: "0.8.9" }] } }';
    const config = await getConfig(scratch({ "hardhat.config.js": program }));
    expect([config.settings, config.versions]).toEqual([{}, ["0.8.9", "0.6.12"]]);
  });
});
