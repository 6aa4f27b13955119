import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadConfig } from "./load.js";
import type { FuzzSettings } from "./settings.js";
import { parseBuildOverrides } from "./solc-args.js";

const root = tmpdir();
const ENDLESS = Number.MAX_SAFE_INTEGER;
const at = (digits: string) => `0x${digits.padStart(40, "0")}`;

function load(settings: FuzzSettings, given: FuzzSettings = {}) {
  return loadConfig({ root, file: { path: join(root, "config"), settings }, given }).config;
}

test.each([
  [{}, { timeout: "600" }, ENDLESS],
  [{ timeout: "600" }, {}, ENDLESS],
  [{ testLimit: "70" }, { timeout: "600" }, 70],
  [{ timeout: "600" }, { testLimit: "50000" }, 50_000],
  [{ fuzzing: { testLimit: "70" } }, { timeout: "600" }, 70],
])("the file %j with the flags %j has the test limit %i", (file, flags, limit) => {
  expect(load(file, flags)).toMatchObject({ timeout: 600, testLimit: limit });
});

describe("Echidna's keys", () => {
  test("checkAsserts adds assertions to the properties, unless one mode is asked for", () => {
    expect(load({ checkAsserts: true })).toMatchObject({
      testMode: undefined,
      testAssertions: true,
    });
    expect(load({ checkAsserts: true }, { testMode: "property" }).testAssertions).toBe(false);
  });

  test("the creation code of deployBytecodes is followed by 320 zero bytes", () => {
    const { deployBytecodes } = load({ deployBytecodes: [["0x42", "60ff"]] });
    expect(deployBytecodes).toEqual([[at("42"), `0x60ff${"00".repeat(320)}`]]);
  });

  test.each([
    [["--solc", "solc-0.8.19"], "0.8.19"],
    [["--solc-solcs-select=0.7.6"], "0.7.6"],
    [["--solc", "solc", "--foundry-compile-all", "--compile-force-framework", "solc"], undefined],
  ])("cryticArgs %j asks for solc %s", (cryticArgs, version) => {
    expect(parseBuildOverrides(load({ cryticArgs }))?.settings.version).toBe(version);
  });

  test("a library may be linked to its own code, or to an empty address", () => {
    const cryticArgs = ["--compile-libraries=(Math,0xf01), (Text,0xf02)"];
    const deployContracts = [["0xf01", "src/Math.sol:Math"]];
    expect(load({ cryticArgs, deployContracts }).deployContracts).toHaveLength(1);
  });
});

describe("Medusa's keys", () => {
  test("a predeployed target is deployed once, at that address", () => {
    const predeployedContracts = { Tester: "0x7fa9", Math: "0x1000" };
    const config = load({ fuzzing: { targetContracts: ["Tester"], predeployedContracts } });
    expect(config.deployContracts).toEqual([[at("1000"), "Math"]]);
    expect(config.targetAddresses.get("Tester")).toBe(at("7fa9"));
  });

  test("an old name yields to the new one, wherever it stands", () => {
    const testing = { assertionTesting: { testViewMethods: false } };
    const config = load({ fuzzing: { targetContracts: ["A"], deploymentOrder: [], testing } });
    expect(config).toMatchObject({ targetContracts: ["A"], excludeViewPure: false });
  });

  test("the file's block holds for a node that the user names", () => {
    const file = (rpcBlock: string) => ({ fuzzing: { chainConfig: { forkConfig: { rpcBlock } } } });
    expect(load(file("77"), { rpcUrl: "local" }).rpcBlock).toBe(77n);
    expect(load(file("1"), { rpcUrl: "local" }).rpcBlock).toBeUndefined();
  });
});

const LINK = ["--compile-libraries", "(Math,0xf01)"];

test.each([
  [{ cryticArgs: ["--compile-custom-build", "make"] }, "--compile-custom-build"],
  [{ cryticArgs: ["--solc", "./bin/compiler"] }, "does not name one version"],
  [{ cryticArgs: ["--compile-libraries", "Math"] }, "not what --compile-libraries takes"],
  [{ cryticArgs: LINK, deployContracts: [["0xf01", "FakeMath"]] }, "links Math to"],
  [{ cryticArgs: LINK, deployBytecodes: [["0xf01", "00"]] }, "links Math to"],
  [{ fuzzing: { chainConfig: { cheatCodes: { cheatCodesEnabled: false } } } }, "cheatCodesEnabled"],
])("%j could change a verdict, and is refused", (settings, message) => {
  expect(() => load(settings)).toThrow(message);
});
