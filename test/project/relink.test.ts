// After an edit a test is compiled against stubs. A full compile of the same text is the judge.
import { describe, expect, test } from "vitest";
import { decodeSourceMap } from "../../src/project/bytecode/source-map.js";
import type { Project } from "../../src/project/project.js";
import type { Build, Bytecode } from "../../src/project/types.js";
import { fixtureText } from "../support/fixtures.js";
import { open, scratch, write } from "../support/scratch.js";

const NEEDS = { bytecode: true, sourceMaps: true };
const PROTOCOL = fixtureText("relink/Protocol.sol");
const PROOF = fixtureText("relink/Proof.sol");
const edited = (statement: string) => PROOF.replace("// edit", statement);

function openWith(settings: string) {
  return open(
    scratch({ "foundry.toml": `[profile.default]\n${settings}`, "src/Protocol.sol": PROTOCOL }),
  );
}

async function build(project: Project, source: string) {
  const steps: string[] = [];
  const progress = (step: string) => void steps.push(step);
  const builds = await project.buildSource(source, { ...NEEDS, isTest: true }, { progress });
  return { builds, isRelinked: steps.length === 1 && steps[0]?.startsWith("Compiling only") };
}

/** Without the ids of the AST, and without places in code that solc writes itself. */
function describeCode(code: Bytecode) {
  const places = [...decodeSourceMap(code)].map(([pc, at]) => (at.file < 0 ? pc : [pc, at]));
  const immutables = code.immutables.map(({ start, name }) => `${start} ${name}`).sort();
  return { object: code.object, links: code.links, immutables, places };
}

function describeBuild({ contracts, declarations }: Build) {
  const described = contracts.map(({ id, abi, creation, runtime, storageLayout }) => {
    const variables = storageLayout?.storage.map(({ label, slot, type }) => {
      return [label, slot, storageLayout.types[type]?.variants];
    });
    return { id, abi, variables, creation: describeCode(creation), runtime: describeCode(runtime) };
  });
  return { described, declarations };
}

async function expectAsInFull(project: Project, source: string, isRelinked: boolean) {
  const quick = await build(project, source);
  const full = await project.buildSource(source, { ...NEEDS, fromSource: true });
  expect(quick.isRelinked).toBe(isRelinked);
  expect(quick.builds.map(describeBuild)).toEqual(full.map(describeBuild));
}

describe("an edited test", () => {
  test.each([
    "",
    'optimizer = true\nevm_version = "paris"\nlibraries = ["src/Protocol.sol:Fees:0x00000000000000000000000000000000000000fe"]',
    'optimizer = true\nvia_ir = true\nbytecode_hash = "none"',
  ])("has the bytes and source maps of a full compile under %j", async (settings) => {
    const project = await openWith(settings);
    await build(project, PROOF);
    await expectAsInFull(project, edited("pool.close();"), true);
  });

  test("is compiled in full once when it creates a further contract", async () => {
    const project = await openWith("");
    await build(project, PROOF);
    const statement = "new Idle(); keccak256(type(Idle).runtimeCode);";
    await expectAsInFull(project, edited(statement), false);
    await expectAsInFull(project, edited(`${statement} pool.close();`), true);
  });

  test.each([
    [edited("pool.missing();"), 'Member "missing" not found'],
    [edited("bytes memory code = type(Pool).runtimeCode;"), "immutable variables"],
    [PROOF.replace("is Scaffold", "is Scaffold, Rival"), 'must override function "unused"'],
    [PROOF.replace("is Scaffold", "is Scaffold, Unfinished"), "should be marked as abstract"],
  ])("gets the error of a full compile (%#)", async (source, message) => {
    const project = await openWith("");
    await build(project, PROOF);
    await expect(build(project, source)).rejects.toThrow(message);
  });

  test("sees an edit of what it imports", async () => {
    const project = await openWith("");
    await build(project, PROOF);
    write(project.root, { "src/Protocol.sol": PROTOCOL.replace("/ 100", "/ 200") });
    await expectAsInFull(project, edited("pool.close();"), false);
  });
});
