import { expect, test } from "vitest";
import { sourceDiff } from "../../src/upgrade/source-diff.js";
import { open, scratch } from "../support/scratch.js";

async function build(path, name, files) {
  return (await open(scratch(files))).build(`${path}:${name}`, { sourceMaps: true });
}

const changed = (diff) => diff.split("\n").filter((line) => /^([-+](?![-+]{2} )|Only)/.test(line));
const V1 = "contract V1 {\n  address owner;\n}\n";

test("a version that inherits the old one adds to it, and takes nothing away", async () => {
  const V2 = 'import "./V1.sol";\ncontract V2 is V1 {}\n';
  const diff = sourceDiff(
    await build("V1.sol", "V1", { "V1.sol": V1 }),
    await build("V2.sol", "V2", { "V1.sol": V1, "V2.sol": V2 }),
  );
  expect(changed(diff)).toEqual(['+import "./V1.sol";', "+contract V2 is V1 {}"]);
});

test("a copy in another file is compared with its original", async () => {
  const diff = sourceDiff(
    await build("V1.sol", "V1", { "V1.sol": `${V1}import "./Gone.sol";\n`, "Gone.sol": "" }),
    await build("V2.sol", "V2", {
      "V2.sol": `${V1.replace("V1", "V2")}import "./lib/New.sol";\n`,
      "lib/New.sol": "library L {}",
    }),
  );
  expect(changed(diff)).toEqual([
    "-contract V1 {",
    "+contract V2 {",
    '-import "./Gone.sol";',
    '+import "./lib/New.sol";',
    "Only in the old: Gone.sol",
    "Only in the new: lib/New.sol",
  ]);
});

test.each([
  ["a base", "contract V2 is Thief {}"],
  ["a contract that it creates", "contract V2 { function f() public { new Thief(); } }"],
  ["a base under another name", 'import {Thief as T} from "./B.sol";\ncontract V2 is T {}'],
])("of files that both have, %s that only the new one uses is shown", async (_, V2) => {
  const files = {
    "A.sol": `import "./B.sol";\n${V1}${V2}\ncontract Bystander {}\n`,
    "B.sol": "// é\ncontract Thief {\n  function steal() public {}\n}\n",
  };
  const diff = sourceDiff(await build("A.sol", "V1", files), await build("A.sol", "V2", files));
  expect(changed(diff)).toContain("+  function steal() public {}");
  expect(diff).not.toContain("Bystander");
});

test("an enum that only the new one uses is shown, with its comment", async () => {
  const files = {
    "A.sol": `${V1}uint constant N = 1;\n// é\nenum Mode { On }\ncontract V2 is V1 { Mode mode; }\n`,
  };
  const diff = sourceDiff(await build("A.sol", "V1", files), await build("A.sol", "V2", files));
  expect(changed(diff)).toEqual([
    "+// é",
    "+enum Mode { On }",
    "+contract V2 is V1 { Mode mode; }",
  ]);
});

test("a version does not differ from itself", async () => {
  const version = await build("V1.sol", "V1", { "V1.sol": V1 });
  expect(sourceDiff(version, version)).toBe("");
});
