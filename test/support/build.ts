import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const SCRIPT = fileURLToPath(new URL("../../scripts/build.js", import.meta.url));

/** Brings `dist/` up to date, so that no test passes on an earlier build. */
export default function build() {
  execFileSync(process.execPath, [SCRIPT], { stdio: "inherit" });
}
