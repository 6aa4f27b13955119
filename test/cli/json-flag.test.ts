import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CUPEL } from "../support/client.js";
import { scratch } from "../support/scratch.js";

function run(command: string) {
  const options = { cwd: scratch(), encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [CUPEL, ...command.split(" ")],
    options,
  );
  expect([status, stderr === ""]).toEqual([2, false]);
  return stdout;
}

test.each([
  ["test Missing.sol", "FILE_NOT_FOUND"],
  ["simulate --to nowhere", "INVALID_ARGUMENT"],
  ["simulate --to 0x0000000000000000000000000000000000001234 --rpc=", "INVALID_ARGUMENT"],
  ["trace 0x12", "INVALID_ARGUMENT"],
  ["inspect missing.json", "FILE_NOT_FOUND"],
  ["validate missing.json", "FILE_NOT_FOUND"],
  ["generate missing.json", "FILE_NOT_FOUND"],
  ["storage nowhere", "INVALID_ARGUMENT"],
  ["scaffold nowhere", "INVALID_ARGUMENT"],
  ["check-upgrade One Two", "UNKNOWN_CONTRACT"],
  ["verify", "INVALID_ARGUMENT"],
  ["doctor --rcp=http://host/SECRET", "INVALID_ARGUMENT"],
])("cupel %s --json prints its failure as the one document", (command, code) => {
  const stdout = run(`${command} --json`);
  expect(JSON.parse(stdout)).toMatchObject({ error: { code, message: expect.any(String) } });
  expect(stdout).not.toContain("SECRET");
});

test.each(["Missing.sol --json", "--format json --wrkers 2"])(
  "cupel fuzz %s prints its failure in Echidna's shape",
  (args) => {
    const document = JSON.parse(run(`fuzz ${args}`));
    expect(document).toMatchObject({ success: false, error: expect.any(String), tests: [] });
  },
);

test("without --json, or where it is no flag, a failure leaves stdout empty", () => {
  expect([run("trace 0x12"), run("serve --json")]).toEqual(["", ""]);
});
