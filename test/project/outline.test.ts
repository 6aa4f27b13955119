import { expect, test } from "vitest";
import { fixture } from "../support/fixtures.js";
import { installed, open } from "../support/scratch.js";

test("each way of writing is traced to its variable, and reading or copying is not a write", async () => {
  const { outline } = await (await open(fixture("projects/Writes.sol"))).outline("Writes");
  const entries = outline.functions.filter(({ name }) => /^(via|not|constructor)/.test(name));
  const writes = entries.map((one) => [one.name, [...one.writes, ...one.otherWrites].join(", ")]);
  expect(Object.fromEntries(writes)).toEqual({
    constructor: "baseCount, count",
    viaHook: "baseCount, middleCount",
    viaModifier: "locked",
    viaPrivate: "Base.hidden",
    viaBase: "baseCount",
    viaPointer: "left",
    viaReturn: "boxes, left",
    viaTuple: "right",
    viaBound: "boxes",
    viaNamed: "right",
    viaFree: "right",
    viaRecursion: "left, right",
    viaDestructuring: "count, left",
    viaConversion: "title",
    viaThis: "right",
    viaTransient: "entered",
    viaAssembly: "count",
    viaRawSlot: "a computed slot, by sstore",
    viaNamespace: "Writes.Space.shares at a slot set in assembly",
    viaFunctionValue: "count, what a function pointer writes",
    viaDelegate: "anything, by delegatecall",
    notByCopy: "",
    notByAiming: "",
    notByAnother: "",
  });
  expect(outline.inherits).toEqual(["Middle", "Base"]);
  expect(outline.functions.filter(({ name }) => name === "hook")).toMatchObject([
    { definedIn: "Writes" },
  ]);
  expect(outline.functions.find(({ name }) => name === "viaModifier")?.modifiers).toEqual([
    "guarded(1 + 1)",
  ]);
});

test("OpenZeppelin's ERC20Votes moves votes and checkpoints on a transfer", async () => {
  const { outline } = await (await open(installed("@openzeppelin/contracts"))).outline(
    "ERC20Votes",
  );
  expect(outline.functions.find(({ name }) => name === "transfer")).toMatchObject({
    selector: "0xa9059cbb",
    definedIn: "ERC20",
    writes: ["_balances", "_delegateCheckpoints", "_totalCheckpoints", "_totalSupply"],
  });
});
