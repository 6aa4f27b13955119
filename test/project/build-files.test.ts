import { describe, expect, test } from "vitest";
import type { Project } from "../../src/project/project.js";
import type { Build } from "../../src/project/types.js";
import { open, scratch, write } from "../support/scratch.js";

const NEEDS = { bytecode: true, sourceMaps: true };
const suite = (name: string, body = "") => `import "../src/Jar.sol"; error ${name}Error();
  contract ${name} { function test() public { new Jar().drop(); ${body} } }`;
const FILES = {
  "foundry.toml": "[profile.default]",
  "src/Jar.sol": `library Sums { function next(uint a) public pure returns (uint) { return a + 1; } }
    contract Jar { address immutable owner = msg.sender; uint coins;
      function drop() external { require(msg.sender == owner); coins = Sums.next(coins); } }`,
  "test/A.t.sol": suite("A"),
  "test/B.t.sol": suite("B"),
  "test/C.t.sol": suite("C"),
};
const PATHS = ["test/C.t.sol", "test/A.t.sol", "test/B.t.sol"];

async function buildAll(project: Project) {
  const steps: string[] = [];
  const progress = (step: string) => void steps.push(step.replace(/ with solc.*/, ""));
  return { builds: await project.buildFiles(PATHS, NEEDS, { progress }), steps };
}

/** Without the ids of the AST, which hold within one run of solc only. */
function describeBuild({ contracts, declarations, sources = {} }: Build) {
  const code = contracts.map(({ id, abi, creation, runtime }) => {
    const immutables = runtime.immutables.map(({ start, name }) => [start, name]);
    return { id, abi, creation, runtime: { ...runtime, immutables } };
  });
  const files = Object.values(sources).map(({ path, index }) => [path, index.conditions]);
  return { code, declarations, files };
}

describe("many files", () => {
  test("share a compile, and each gets what it would get alone", async () => {
    const { builds, steps } = await buildAll(await open(scratch(FILES)));
    expect(steps).toEqual(["Analysing 4 source files", "Compiling A, B, C"]);
    const other = await open(scratch(FILES));
    const alone: Build[] = [];
    for (const path of PATHS) alone.push(...(await other.buildFile(path, NEEDS)));
    expect(builds.map(describeBuild)).toEqual(alone.map(describeBuild));
  });

  test("after an edit, only the edited one is compiled", async () => {
    const root = scratch(FILES);
    const project = await open(root);
    await buildAll(project);
    write(root, { "test/B.t.sol": suite("B", "revert();") });
    expect((await buildAll(project)).steps).toEqual(["Analysing 2 source files", "Compiling B"]);
    expect((await buildAll(project)).steps).toEqual([]);
  });

  test("one that needs the optimizer does not turn it on for the others", async () => {
    const unused = Array.from({ length: 12 }, (_, i) => `uint a${i}`).join(", ");
    const deep = `contract B { function f(${unused}) external {} }`;
    const { builds } = await buildAll(await open(scratch({ ...FILES, "test/B.t.sol": deep })));
    const optimised = builds.filter(({ notes }) => /with the optimizer/.test(notes.join()));
    expect(optimised.map(({ contract }) => contract.name)).toEqual(["B"]);
  });

  test("code that is generated beside the analysis is that of a plain compile", async () => {
    const names = Array.from({ length: 100 }, (_, i) => `src/E${i}.sol`);
    const files = {
      ...FILES,
      ...Object.fromEntries(names.map((name) => [name, ""])),
      "test/A.t.sol": names.map((name) => `import "${name}";`).join("") + suite("A"),
    };
    const early = await (await open(scratch(files))).build("A", NEEDS);
    const plain = await (await open(scratch(files))).build("A", { ...NEEDS, fromSource: true });
    expect(describeBuild(early)).toEqual(describeBuild(plain));
  });

  test("an error names its file", async () => {
    const project = await open(scratch({ ...FILES, "test/B.t.sol": suite("B", "missing();") }));
    await expect(buildAll(project)).rejects.toThrow("could not compile test/B.t.sol:2");
  });

  test("can be cancelled", async () => {
    const stop = new AbortController();
    const task = { signal: stop.signal, progress: () => stop.abort() };
    const building = (await open(scratch(FILES))).buildFiles(PATHS, NEEDS, task);
    await expect(building).rejects.toMatchObject({ code: "CANCELLED" });
  });
});
