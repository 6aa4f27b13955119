// The index with other compilers than the bundled one. Its unit tests are beside it.
import { expect, onTestFinished, test } from "vitest";
import { parseSources } from "../../src/project/build/parse.js";
import { Compiler } from "../../src/project/compiler/compiler.js";
import { sourceText } from "../../src/project/sources/source.js";
import { findFunctionAt, readSpan } from "../../src/project/syntax/source-index.js";
import { open, scratch } from "../support/scratch.js";

test("solc 0.4.25 has no kinds of function, and no tree of assembly", async () => {
  const content = `pragma solidity 0.4.25; // é
    contract Old {
      uint constant N = 3;
      constructor() public { "inConstructor"; }
      function () external { "inFallback"; if (N > 1) revert(); }
      function end(address src) public { assembly { selfdestruct(src) } }
    }`;
  const project = await open(scratch({ "Old.sol": content }));
  const [file] = Object.values((await project.build("Old", { sourceMaps: true })).sources);
  const nameAt = (marker) => findFunctionAt(file, Buffer.from(content).indexOf(marker))?.name;
  expect(["inConstructor", "inFallback"].map(nameAt)).toEqual(["constructor", "fallback"]);
  expect(file.index.conditions.map((one) => readSpan(file, one))).toEqual(["if (N > 1)"]);
  expect(file.index.instructions).toEqual(["selfdestruct"]);
  expect(file.index.definitions[1]).toMatchObject({ name: "N", resolved: { value: "3" } });
});

test("a file is parsed alone whatever its pragma and imports, and only once", async () => {
  const compiler = new Compiler(await open(scratch()));
  onTestFinished(() => compiler.close());
  const content = `pragma solidity >=0.6.0 <0.7.0; import "./Absent.sol"; // é
    contract A is Absent { function f() public {} }`;
  const sources = [{ name: "A.sol", file: undefined, text: sourceText(content) }];
  const steps = [];
  const work = { notes: [], progress: (step) => steps.push(step) };
  const indexes = await parseSources(compiler, sources, work);
  expect(readSpan({ content }, indexes[0].definitions[1])).toBe("function f() public {}");
  expect(await parseSources(compiler, sources, work)).toEqual(indexes);
  expect(steps).toHaveLength(1);
});
