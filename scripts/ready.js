// Installs and builds when that is needed, so that `npm test` and `npm run demo` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function isInstalled() {
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  const locked = JSON.parse(readFileSync("package-lock.json", "utf8")).packages;
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    if (locked[folder]?.link) return true;
    if (!existsSync(`${folder}/package.json`)) return false;
    const { version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    return version === locked[folder]?.version;
  });
}

if (!isInstalled()) {
  console.error("Installing dependencies…");
  const { status } = spawnSync("npm ci --include=dev", { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import("./build.js");
