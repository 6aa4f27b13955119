import { execFileSync } from "node:child_process";

/** solc's own output for a standard JSON input, from the solc that the tests share. */
export function compileWithSolc(input: object) {
  const options = { input: JSON.stringify(input), encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  return JSON.parse(execFileSync("solc", ["--standard-json"], options));
}
