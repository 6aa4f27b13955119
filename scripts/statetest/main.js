// Runs Ethereum's official state tests on the engine. Exits with 1 if a case fails, 2 if none ran.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { getErrorMessage } from "../../dist/primitives/errors.js";
import { readCases } from "./cases.js";
import { runCase } from "./run-case.js";

const USAGE = `Usage: npm run -s statetest -- [options] FILE.jsonl.gz…
  --tier NAME    force the "interpreter" or the "jit"
  --match REGEX  only the cases whose name matches
  --every N      about one case in N, chosen by a hash of its name
  --quiet        print only the failures and the count`;

function parseOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      tier: { type: "string", default: "adaptive" },
      match: { type: "string", default: "" },
      every: { type: "string", default: "1" },
      quiet: { type: "boolean", default: false },
    },
  });
  if (positionals.length === 0) throw new Error(`Name at least one file.\n${USAGE}`);
  if (!["adaptive", "interpreter", "jit"].includes(values.tier)) {
    throw new Error(`There is no tier "${values.tier}".\n${USAGE}`);
  }
  if (!/^[1-9]\d*$/.test(values.every)) {
    throw new Error(`--every takes a whole number from 1 up.\n${USAGE}`);
  }
  return {
    // npm runs scripts in the package's folder, and says where the user was.
    paths: positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path)),
    tier: values.tier,
    match: new RegExp(values.match),
    every: Number(values.every),
    quiet: values.quiet,
  };
}

function isChosen({ name }, { match, every }) {
  const lot = createHash("sha256").update(name).digest().readUInt32BE();
  return match.test(name) && lot % every === 0;
}

async function main() {
  const options = parseOptions();
  let passed = 0;
  let failed = 0;
  for (const path of options.paths) {
    for await (const testCase of readCases(path)) {
      if (!isChosen(testCase, options)) continue;
      const { stateRoot, logsHash, faults } = await runCase(testCase, options.tier);
      const { name, fork, index } = testCase;
      const pass = faults.length === 0;
      if (pass) passed++;
      else failed++;
      if (pass && options.quiet) continue;
      console.log(JSON.stringify({ name, fork, index, stateRoot, logsHash, pass }));
      if (!pass) console.error([name, ...faults].join("\n  "));
    }
  }
  console.log(`${passed} passed, ${failed} failed`);
  if (passed + failed === 0) throw new Error("No case was chosen. Check the files and options.");
  return failed === 0 ? 0 : 1;
}

try {
  process.exitCode = await main();
} catch (error) {
  console.error(getErrorMessage(error));
  process.exitCode = 2;
}
