import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { listStructs } from "../../src/cheatcodes/data/types/struct-definitions.js";
import { ForgeConfig } from "../../src/fuzz/config/forge.js";
import { getForgeEnvironment } from "../../src/fuzz/config/forge-world.js";
import { openProject } from "../../src/project/project.js";
import { copyFixtures } from "../support/fixtures.js";
import { cupelTests, forgeSuites } from "../support/forge-run.js";
import { scratch, write } from "../support/scratch.js";
import { CALLS } from "./data-calls.js";
import { decodeAnswer, encodeCall, openVm } from "./data-vm.js";

const LINKS = {
  "data/link": "folder/a.txt",
  "data/folder-link": "folder",
  "data/dangling": "nowhere",
  "data/links/up": ".",
  "data/links/over": "../folder",
  "data/links/broken": "nowhere",
};

const root = realpathSync(scratch());
const calls = Object.values(CALLS).flat();

let ours = [];
let theirs = [];
let forgeVerdicts = [];

// cupel goes first, since it leaves the disk as it is. If it did not, forge would answer otherwise.
beforeAll(async () => {
  copyFixtures(root, "cheatcodes/data");
  write(root, {
    "calls/asked.txt": calls.map(encodeCall).join("\n"),
    "data/binary": Buffer.from([0x61, 0xff, 0x0a]),
    "data/large.json": JSON.stringify({ padding: "x".repeat(2 ** 20), last: 7 }),
  });
  mkdirSync(join(root, "data/links"));
  for (const [path, target] of Object.entries(LINKS)) symlinkSync(target, join(root, path));

  const project = await openProject(root);
  const structs = await listStructs(project).finally(() => project.close());
  const { files } = getForgeEnvironment(await ForgeConfig.read({ root, reach: root }), undefined);
  ours = calls.map(openVm({ files, structs }));

  const { test_results } = forgeSuites(root, [])["test/Data.t.sol:DataTest"];
  forgeVerdicts = Object.entries(test_results).map(([name, { status }]) => `${name} ${status}`);
  const lines = readFileSync(join(root, "calls/answered.txt"), "utf8").split("\n");
  theirs = calls.map((call, i) => decodeAnswer(call, lines[i][0] === "+", lines[i].slice(1)));
});

test.each(Object.keys(CALLS))("every answer and every revert is forge's: %s", (group) => {
  const differences = CALLS[group].flatMap((call) => {
    const [cupel, forge] = [ours, theirs].map((answers) =>
      inspect(answers[calls.indexOf(call)], { depth: null, breakLength: Infinity, compact: true }),
    );
    return cupel === forge ? [] : [{ call: `${call.name} ${call.args}`, cupel, forge }];
  });
  expect(differences).toEqual([]);
});

test("tests that use files, structs and artifacts pass as under forge, and write nothing", async () => {
  const written = ["data/set-up.txt", "data/reverted.txt"].map((path) => join(root, path));
  for (const path of written) rmSync(path);
  const tests = await cupelTests(root, ["--match-contract", "DataTest"]);
  const verdicts = tests.map(
    ({ signature, status, reason }) => `${signature} ${status === "passed" ? "Success" : reason}`,
  );
  expect(verdicts.sort()).toEqual(forgeVerdicts);
  expect(written.filter(existsSync)).toEqual([]);
});
