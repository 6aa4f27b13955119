import { afterAll, beforeAll, expect, test } from "vitest";
import { cast } from "../support/cast.js";
import { type Connection, connect } from "../support/client.js";
import { scratch, write } from "../support/scratch.js";

const SLOTS = { a: cast("index-erc7201", "a"), b: cast("index-erc7201", "b") };

const struct = (name, id, members = "address who;") =>
  `\n/// @custom:storage-location erc7201:${id}\nstruct ${name} { ${members} }`;
const accessor = (name, type, id, modifier = "") =>
  `function ${name}() internal pure ${modifier} returns (${type} storage $) { assembly { $.slot := ${SLOTS[id]} } }`;
const library = (name, id, { at = id, members = undefined } = {}) => `library ${name} {
  ${struct("Layout", id, members)}
  bytes32 constant AT = ${SLOTS[at]};
  function get() internal pure returns (Layout storage l) { bytes32 at = AT; assembly { l.slot := at } }
}`;
const using = (...libraries) =>
  `contract C { function set() external { ${libraries.map((name) => `${name}.get().who = msg.sender;`).join(" ")} } }`;
const own = (admin, keeper, [adminAt, keeperAt] = [admin, keeper]) => `contract C {
  ${struct("Admin", admin)} ${struct("Keeper", keeper)}
  ${accessor("admin", "Admin", adminAt, "virtual")} ${accessor("keeper", "Keeper", keeperAt)}
  function set() external { admin().who = msg.sender; keeper().who = tx.origin; }
}`;
const GROWN = "address who; uint256 since;";
const raw = (members) => `${struct("Raw", "a", members)}
  contract C { function set() external { assembly { sstore(${SLOTS.a}, caller()) } } }`;
const borrowed = (members) => `contract Lender { ${struct("Lent", "a", members)} }
  contract C { ${accessor("get", "Lender.Lent", "a")} function set() external { get().who = msg.sender; } }`;

const FILES = {
  Own: own("a", "b"),
  OwnSwapped: own("b", "a"),
  OwnCrossed: own("a", "b", ["b", "a"]),
  OwnOverridden: `import {C as Base} from "./Own.sol"; contract C is Base { ${accessor("admin", "Admin", "b", "override")} }`,
  Two: library("Admin", "a") + library("Keeper", "b") + using("Admin", "Keeper"),
  TwoSwapped: library("Admin", "b") + library("Keeper", "a") + using("Admin", "Keeper"),
  TwoRenamed: library("Boss", "a") + library("Warden", "b") + using("Boss", "Warden"),
  TwoPasted: library("Admin", "a") + library("Keeper", "b", { at: "a" }) + using("Admin", "Keeper"),
  TwoInOne: library("Admin", "a") + library("Keeper", "a") + using("Admin", "Keeper"),
  One: `interface I {} ${library("Admin", "a")} ${using("Admin")}`,
  OneOfTwo: library("Admin", "a") + library("Keeper", "b") + using("Admin"),
  Grown: `import {I} from "./One.sol"; ${library("Admin2", "a", { members: GROWN })} ${using("Admin2")}`,
  Long: `contract C { ${struct("S", `${"x".repeat(300)}1`)} }`,
  LongMoved: `contract C { ${struct("S", `${"x".repeat(300)}2`)} }`,
  Raw: raw("address who;"),
  RawShifted: raw("uint256 since; address who;"),
  Borrowed: borrowed("address who;"),
  BorrowedShifted: borrowed("uint256 since; address who;"),
};

const project = scratch();
let server: Connection;
beforeAll(async () => {
  const sources = Object.entries(FILES).map(([name, text]) => [`${name}.sol`, text]);
  write(project, Object.fromEntries(sources));
  server = await connect({ project });
});
afterAll(async () => {
  await server.close();
});

const check = (old, next) =>
  server.call("check_upgrade", { old: `${old}.sol:C`, new: `${next}.sol:C` });

test.each([
  ["Own", "OwnSwapped", "Admin moves from the namespace erc7201:a to erc7201:b."],
  ["Two", "TwoSwapped", "Admin.Layout moves from the namespace erc7201:a to erc7201:b."],
  ["Own", "OwnCrossed", `the old code keeps it at ${SLOTS.a}, and the new at ${SLOTS.b}`],
  [
    "One",
    "TwoPasted",
    "Keeper.Layout is annotated as erc7201:b, but the code keeps it at the slot of Admin.Layout.",
  ],
  ["One", "TwoInOne", "Keeper.Layout shares the namespace erc7201:a with Admin.Layout."],
  ["Two", "OneOfTwo", "Keeper.Layout is removed, and its values stay in the namespace erc7201:b."],
  ["Long", "LongMoved", "S moves from the namespace"],
  ["Raw", "RawShifted", "Raw.who moves from slot 0 to slot 1."],
  ["Borrowed", "BorrowedShifted", "Lent.who moves from slot 0 to slot 1."],
])("%s to %s is not safe", async (old, next, message) => {
  const { safe, findings } = await check(old, next);
  expect(safe).toBe(false);
  expect(findings[0].message).toContain(message);
});

test.each([
  ["Own", "Own"],
  ["Two", "Two"],
  ["One", "Two"],
  ["One", "Grown"],
  ["OneOfTwo", "One"],
])("%s to %s is safe, with no namespace in doubt", async (old, next) => {
  const result = await check(old, next);
  expect(result).toMatchObject({ safe: true, conditions: [] });
  expect(result.unchecked).toHaveLength(1);
});

test("twins whose libraries are both renamed may have changed places", async () => {
  const { safe, unchecked } = await check("Two", "TwoRenamed");
  expect(safe).toBe(true);
  expect(unchecked).toContain("Whether the variables named Layout changed places with each other.");
});

test("a second accessor with another slot is a condition", async () => {
  const { conditions } = await check("Own", "OwnOverridden");
  expect(conditions).toEqual([expect.stringContaining("must keep Admin in the same place")]);
});

test("a listing has no variable of a library that is imported and not used", async () => {
  const { address } = await server.call("deploy_contract", { contract: "Grown.sol:C" });
  await server.call("send_tx", { to: address, function: "set" });
  const { entries } = await server.call("dump_storage", { address });
  expect(entries.map(({ variable }) => variable)).toEqual(["Layout.who"]);
});

test("twins are told apart by their types", async () => {
  const { address } = await server.call("deploy_contract", { contract: "Two.sol:C" });
  const { message } = await server.fail("read_storage", { address, variable: "Layout.who" });
  expect(message).toContain("Layout#1 (struct Admin.Layout), Layout#2 (struct Keeper.Layout)");
});
