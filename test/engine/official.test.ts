import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { startProcess } from "../support/process.js";

const RUNNER = fileURLToPath(new URL("../../scripts/statetest/main.js", import.meta.url));
/** They are not ours to ship. `.ci/run` runs a larger share of them. */
const FOLDER = fileURLToPath(new URL("../../../shared/state-tests", import.meta.url));

test("a sample of Ethereum's state tests passes", async ({ skip }) => {
  if (!existsSync(FOLDER)) {
    const cause = `${FOLDER} does not exist`;
    process.stderr.write(`Skipping Ethereum's state tests: ${cause}.\n`);
    skip(cause);
  }
  const names = readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl.gz"));
  const command = [process.execPath, RUNNER, "--quiet", "--every", "100"];
  const run = await startProcess([...command, ...names.map((name) => join(FOLDER, name))]).ended;
  expect(run).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^[1-9]\d* passed, 0 failed\n$/),
    stderr: "",
  });
});
