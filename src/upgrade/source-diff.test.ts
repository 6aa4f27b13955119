import { expect, test } from "vitest";
import { sourceDiff } from "./source-diff.js";

function build(path, name, files) {
  const sources = Object.entries(files).map(([path, content]) => ({ path, content }));
  return { contract: { path, name }, sources: { ...sources } };
}

const changed = (diff) => diff.split("\n").filter((line) => /^([-+](?![-+]{2} )|Only)/.test(line));
const V1 = "contract V1 {\n  address owner;\n}\n";

test("a version that inherits the old one adds to it, and takes nothing away", () => {
  const V2 = 'import "./V1.sol";\ncontract V2 is V1 {}\n';
  const diff = sourceDiff(
    build("V1.sol", "V1", { "V1.sol": V1 }),
    build("V2.sol", "V2", { "V1.sol": V1, "V2.sol": V2 }),
  );
  expect(changed(diff)).toEqual(['+import "./V1.sol";', "+contract V2 is V1 {}"]);
});

test("a copy in another file is compared with its original", () => {
  const diff = sourceDiff(
    build("V1.sol", "V1", { "V1.sol": V1, "Gone.sol": "" }),
    build("V2.sol", "V2", { "V2.sol": V1.replace("V1", "V2"), "lib/New.sol": "library L {}" }),
  );
  expect(changed(diff)).toEqual([
    "-contract V1 {",
    "+contract V2 {",
    "Only in the old: Gone.sol",
    "Only in the new: lib/New.sol",
  ]);
});

test.each([
  ["a base", "contract V2 is Thief {}"],
  ["a contract that it creates", "contract V2 { function f() public { new Thief(); } }"],
  ["a base under another name", 'import {Thief as T} from "./B.sol";\ncontract V2 is T {}'],
])("of files that both have, %s that only the new one uses is shown", (_, V2) => {
  const files = {
    "A.sol": `import "./B.sol";\n${V1}${V2}\ncontract Bystander {}\n`,
    "B.sol": "contract Thief {\n  function steal() public {}\n}\n",
  };
  const diff = sourceDiff(build("A.sol", "V1", files), build("A.sol", "V2", files));
  expect(changed(diff)).toContain("+  function steal() public {}");
  expect(diff).not.toContain("Bystander");
});

test("a version does not differ from itself", () => {
  const version = build("V1.sol", "V1", { "V1.sol": V1 });
  expect(sourceDiff(version, version)).toBe("");
});
