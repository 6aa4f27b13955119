import { spawnSync } from "node:child_process";
import { foundryBinary } from "../src/chain/foundry-binary.js";
import { nativeSolc, write } from "./scratch.js";

/** Runs exported tests under forge in a project. By contract, why each failed; or `passed`. */
export function underForge(
  folder: string,
  tests: { fileName: string; source: string }[],
  env = {},
) {
  write(folder, Object.fromEntries(tests.map((one) => [`test/${one.fileName}`, one.source])));
  const args = ["test", "--offline", "--use", nativeSolc(folder), "--json", "--mc", "_Test$"];
  const options = { cwd: folder, encoding: "utf8", env: { ...process.env, ...env } } as const;
  const { stdout, stderr } = spawnSync(foundryBinary("forge"), args, options);
  const json = stdout.split("\n").find((line) => line.startsWith("{"));
  if (!json) throw new Error(stdout + stderr);
  return Object.fromEntries(
    Object.entries(JSON.parse(json)).map(([id, { test_results }]) => {
      const [[name, { status, reason }]] = Object.entries(test_results);
      const outcome = status === "Success" ? "passed" : reason;
      return [
        id.replace(/.*:|_Test$/g, ""),
        name.startsWith("test") ? outcome : `${name}: ${reason}`,
      ];
    }),
  );
}
