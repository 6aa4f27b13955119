import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.js";
import { fixture } from "../support/fixtures.js";
import { CUPEL_HOME, scratch } from "../support/scratch.js";

const GATES = fixture("fuzz/remote/Gates.sol");

test.for([
  ["exits", "process.exit(9)", /a worker stopped: it ended with code 9/],
  [
    "runs out of memory",
    "for (const all = []; ; ) all.push(new Array(1e6).fill(1.5))",
    /A worker ran out of memory/,
  ],
] as const)(
  "a local thread that %s in mid-search is an error, not a pass",
  async ([, fault, cause]) => {
    const preload = join(scratch(), "crash.cjs");
    const script = `const { parentPort: port, threadId } = require("node:worker_threads");
    const post = port?.postMessage.bind(port);
    if (threadId % 2 === 1) port.postMessage = (message) => {
      post(message);
      if (message.event?.progress?.calls > 0) { ${fault}; }
    };`;
    writeFileSync(preload, script);
    const env = { NODE_OPTIONS: `--max-old-space-size=200 --require ${JSON.stringify(preload)}` };
    const flags = ["--contract", "Locked", "--test-limit", "2000", "--workers", "2", "--json"];
    const { code, stdout } = await runCli(["fuzz", GATES, ...flags], {
      env: { CUPEL_HOME, ...env },
    });
    expect(code).toBe(2);
    expect(JSON.parse(stdout)).toMatchObject({
      error: expect.stringMatching(cause),
      tests: [{ status: "error" }],
    });
  },
);
