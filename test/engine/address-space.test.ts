import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const ENGINE = new URL("../../dist/evm/evm.js", import.meta.url);

test.runIf(process.platform === "linux")(
  "memory that cannot be reserved is an error with a next step",
  () => {
    const script = `const { Evm } = await import("${ENGINE}");
    try { new Evm({ hardfork: "osaka" }); } catch (error) { console.log(error.code, error.message); }`;
    const limited = 'ulimit -v 4000000 && exec "$0" --input-type=module -e "$1"';
    const { stdout } = spawnSync("sh", ["-c", limited, process.execPath, script]);
    expect(`${stdout}`).toMatch(/^LIMIT_EXCEEDED .*ulimit -v/);
  },
);
