// How each fuzzer is run on an Echidna or Medusa harness, and what its output means.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CUPEL } from "../fuzzers.js";

const NO_LIMIT = `${Number.MAX_SAFE_INTEGER}`;

/** Shrinking would take up its one worker, and it names a test only afterwards. */
function prepareMedusa(project) {
  const path = join(project, "medusa.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  config.fuzzing.shrinkLimit = 0;
  if (config.fuzzing.chainConfig?.cheatCodes)
    config.fuzzing.chainConfig.cheatCodes.enableFFI = false;
  writeFileSync(path, JSON.stringify(config));
}

/** `broken` finds the name of a test that has just failed, and `calls` the count so far. */
const FUZZERS = [
  {
    name: "cupel",
    command: ({ harness, corpus, seed }) => [
      ...[process.execPath, CUPEL, "fuzz", ".", ...harness, "--workers", "1"],
      ...["--seed", `${seed}`, "--test-limit", NO_LIMIT, "--corpus-dir", corpus],
    ],
    broken: /^cupel: (\S+) has failed\./,
    calls: /^cupel: .*; ([\d,]+) calls in /,
  },
  {
    name: "Medusa",
    program: "medusa",
    prepare: prepareMedusa,
    // It takes no seed.
    command: ({ corpus }) => [
      ...["medusa", "fuzz", "--config", "medusa.json", "--no-color", "--workers", "1"],
      ...["--test-limit", "0", "--timeout", "0", "--corpus-dir", corpus],
    ],
    broken: /\[FAILED\] \w+ Test: \w+\.(\w+)\(/,
    calls: /fuzz: .*, calls: +(\d+) /,
  },
];

export function findFuzzers() {
  return FUZZERS.filter(({ name, program }) => {
    const isFound = !program || !spawnSync(program, ["--version"]).error;
    if (!isFound) console.error(`${name} is left out: ${program} is not on the PATH.`);
    return isFound;
  });
}
