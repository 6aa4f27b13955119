import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { type Connection, connect } from "../support/client.js";
import { copyFixtures } from "../support/fixtures.js";
import { open, scratch } from "../support/scratch.js";

const project = copyFixtures(scratch(), "verify", ["Upgrades.sol"]);

let server: Connection;
beforeAll(async () => {
  server = await connect({ project });
});
afterAll(() => server.close());

const check = (name: string, fields = {}) =>
  server.call("check_upgrade", { old: `${name}V1`, new: `${name}V2`, ...fields });

// @openzeppelin/upgrades-core 1.46 agrees, but that it refuses Last and Payable and cannot do Tree.
test.each(["Last", "Map", "Append", "Payable", "Gap", "FullGap", "Enum", "Tree", "Space"])(
  "%s is safe",
  async (name) => {
    expect(await check(name)).toMatchObject({ safe: true, findings: [] });
  },
);

test.each([
  ["First", "count moves from slot 1 to slot 2."],
  ["List", "The elements of data grow from 1 slot to 2, so all but the first move."],
  ["Insert", "b lies over the value of a, in slot 0."],
  ["Swap", "a moves from slot 0 to slot 1."],
  ["Remove", "b is removed, and its value stays in slot 1."],
  ["Rename", expect.stringMatching(/^a is renamed to b, .*--allow-renames/)],
  ["Sign", "a changes from uint256 to int256."],
  ["Key", "a changes from mapping(uint256 => bool) to mapping(bytes4 => bool)."],
  ["Shrink", "a changes from uint256[3] to uint256[2]."],
  ["BadGap", expect.stringContaining("__gap ended in slot 49, and now ends in slot 50.")],
  ["BadEnum", "e changes from enum BadEnumV1.E (A, B) to enum BadEnumV2.E (B, A)."],
  ["Pointer", expect.stringContaining("next holds an internal function")],
  ["BadSpace", "S.a moves from slot 0 to slot 1."],
  ["MovedSpace", "S moves from the namespace erc7201:a to erc7201:b."],
  ["LostSpace", "S is removed, and its values stay in the namespace erc7201:a."],
  ["WrongSlot", expect.stringMatching(/only the old one has 0x\w+00, the slot of erc7201:a/)],
  ["MendedSlot", expect.stringContaining("only the new one has")],
  ["NoUups", expect.stringMatching(/lacks proxiableUUID\(\) and upgradeToAndCall.* reverts/)],
  ["Final", expect.stringContaining("can never be upgraded again")],
])("%s is not safe", async (name, message) => {
  const { safe, findings } = await check(name);
  expect(safe).toBe(false);
  expect(findings.map((finding) => finding.message)).toContainEqual(message);
});

test.each(["Slot", "Uups"])("%s keeps what its next upgrade and its values need", async (name) => {
  const result = await check(name);
  expect(result).toMatchObject({ safe: true, conditions: [] });
  expect(result.unchecked).toHaveLength(1);
});

test.each([
  ["Overridden", "only the old one"],
  ["Restored", "only the new one"],
  ["Elsewhere", "neither version"],
])("%s, whose slot a function overrides, is safe only on a condition", async (name, which) => {
  const { conditions } = await check(name);
  expect(conditions).toEqual([expect.stringContaining(`${which} has it in its code`)]);
});

test("a namespace whose slot is in neither version is said to be unchecked", async () => {
  expect((await check("Space")).unchecked.join()).toContain("Where S really is");
});

test("a read of a namespace says so if the code does not have its slot", async () => {
  const notesOn = async (contract: string) => {
    const { address } = await server.call("deploy_contract", { contract });
    return (await server.call("read_storage", { address, variable: "S.a" })).notes;
  };
  expect(await notesOn("WrongSlotV2")).toEqual([expect.stringContaining("may be elsewhere")]);
  expect(await notesOn("SlotV1")).toBeUndefined();
});

test("a struct that is swapped for another of the same members is noted", async () => {
  const root = scratch({
    "Sets.sol": `struct Addresses { bytes32[] values; } struct Numbers { bytes32[] values; }
      contract V1 { Addresses held; } contract V2 { Numbers held; }`,
  });
  const { code, stdout } = await runCli(["check-upgrade", "V1", "V2"], { cwd: root });
  expect(code).toBe(0);
  expect(stdout).toContain("held changes from struct Addresses to struct Numbers");
  expect((await check("Space")).notes.join()).not.toContain("changes from struct");
});

test("a rename can be allowed", async () => {
  expect((await check("Rename", { allowRenames: true })).safe).toBe(true);
});

test("the command takes artifacts, and exits 1 on a finding and 2 on bad input", async () => {
  const [folder, sources] = [scratch({ "bad.json": "{}" }), await open(project)];
  for (const name of ["FirstV1", "FirstV2"]) {
    const { storageLayout } = (await sources.build(name, { storageLayout: true })).contract;
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ storageLayout }));
  }
  const run = (next: string) => runCli(["check-upgrade", "FirstV1.json", next], { cwd: folder });
  expect(await run("FirstV1.json")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^SAFE ONLY ON 1 CONDITION/),
  });
  expect(await run("FirstV2.json")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("count moves"),
  });
  expect(await run("bad.json")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("storageLayout"),
  });
});

test("a namespace is laid out as solc lays out a variable of its type", async () => {
  const { contract } = await (await open(project)).build("Kinds", { storageLayout: true });
  const source = readFileSync(join(project, "Kinds.sol"), "utf8");
  const alone = await open(scratch({ "Kinds.sol": source.replace("Main twin;", "") }));
  const ours = (await alone.build("Kinds", { storageLayout: true })).contract.storageLayout;
  const unfold = (layout, id, depth = 0) => {
    const { members, key, value, base, ...type } = layout.types[id];
    const inner = (next) => next && depth < 5 && unfold(layout, next, depth + 1);
    const parts = members?.map(({ label, slot, offset, type }) => [
      label,
      slot,
      offset,
      inner(type),
    ]);
    return { ...type, parts, key: inner(key), value: inner(value), base: inner(base) };
  };
  const getType = (layout, label) =>
    unfold(layout, layout.storage.find((item) => item.label === label).type);
  expect(getType(ours, "Main")).toEqual(getType(contract.storageLayout, "twin"));
  // The example of ERC-7201.
  expect(BigInt(ours?.storage.at(-1)?.slot ?? 0)).toBe(
    0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500n,
  );
});
