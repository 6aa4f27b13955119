import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";

async function run(command: string) {
  const { code, stdout, stderr } = await runCli(command.split(" "));
  expect([code, stderr === ""]).toEqual([2, false]);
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
])("cupel %s --json prints its failure as the one document", async (command, code) => {
  const stdout = await run(`${command} --json`);
  expect(JSON.parse(stdout)).toMatchObject({ error: { code, message: expect.any(String) } });
  expect(stdout).not.toContain("SECRET");
});

test.each(["Missing.sol --json", "--format json --wrkers 2"])(
  "cupel fuzz %s prints its failure in Echidna's shape",
  async (args) => {
    const document = JSON.parse(await run(`fuzz ${args}`));
    expect(document).toMatchObject({ success: false, error: expect.any(String), tests: [] });
  },
);

test("without --json, or where it is no flag, a failure leaves stdout empty", async () => {
  expect([await run("trace 0x12"), await run("serve --json")]).toEqual(["", ""]);
});
