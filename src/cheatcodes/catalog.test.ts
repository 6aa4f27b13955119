import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { toSignature } from "../abi/functions.js";
import { cheatcodeAbi } from "./catalog.js";
import { UNSUPPORTED } from "./unsupported.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const forgeStd = JSON.parse(read("node_modules/@uniswap/v4-core/out/Vm.sol/Vm.json")).abi;
const ours = new Map(cheatcodeAbi().map((item) => [toSignature(item), item]));

test("each cheatcode of forge-std either works or is refused by name", () => {
  const signatures = forgeStd.map(toSignature);
  expect(signatures.filter((name) => ours.has(name) === name in UNSUPPORTED)).toEqual([]);
});

test("cheatcodes return the types that forge-std declares", () => {
  const results = ({ name, outputs }) => toSignature({ name, inputs: outputs });
  // forge has since added two fields to an account access. The tests beside forge read them.
  const shared = forgeStd.filter(
    (item) => ours.has(toSignature(item)) && item.name !== "stopAndReturnStateDiff",
  );
  expect(shared.map((item) => results(ours.get(toSignature(item))))).toEqual(shared.map(results));
});

test("the manual names every cheatcode that works", () => {
  const manual = ["cheatcodes", "test-data", "test-inputs"]
    .map((page) => read(`docs/${page}.md`))
    .join();
  const names = new Set(cheatcodeAbi().map(({ name }) => name.replace(/Decimal$/, "")));
  expect([...names].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
