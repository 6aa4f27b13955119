import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { userCache } from "../../store/home.js";
import { listEntries } from "../sources/paths.js";
import { findProgram, runProgram } from "./programs.js";
import { BUNDLED_VERSION } from "./versions.js";

/** A solc on this machine: a program, or the JavaScript build that npm distributes. */
export type Solc = { version: string; kind: "native" | "soljson"; path: string };

const PROBE_TIMEOUT_MS = 5000;

export function downloadedSolcPath(version: string): string {
  return join(userCache(), "solc", version, "soljson.cjs");
}

/** The compilers at hand, native ones first. None comes from the project, which ends at `reach`. */
export async function installedCompilers(reach: string): Promise<Solc[]> {
  const bundled = createRequire(import.meta.url).resolve("solc/soljson.js");
  const downloaded = listEntries(join(userCache(), "solc")).map(
    ({ name }): Solc => ({ version: name, kind: "soljson", path: downloadedSolcPath(name) }),
  );
  const all: Solc[] = [
    ...(await onPath(reach)),
    ...ofFoundry(),
    ...ofHardhat(),
    { version: BUNDLED_VERSION, kind: "soljson", path: bundled },
    ...downloaded,
  ];
  return all.filter(({ version, path }) => /^\d+\.\d+\.\d+$/.test(version) && existsSync(path));
}

async function onPath(reach: string): Promise<Solc[]> {
  const path = findProgram("solc", reach);
  if (!path) return [];
  const options = { cwd: tmpdir(), signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  const banner = await runProgram(path, ["--version"], options).catch(() => "");
  const version = /Version: (\d+\.\d+\.\d+)\+commit/.exec(banner)?.[1];
  return version ? [{ version, kind: "native", path }] : [];
}

function ofFoundry(): Solc[] {
  const stores = [
    ".svm",
    ".local/share/svm",
    "Library/Application Support/svm",
    "AppData/Roaming/svm",
  ];
  return stores.flatMap((store) =>
    listEntries(join(homedir(), store)).map(({ name: version }): Solc => {
      return { version, kind: "native", path: join(homedir(), store, version, `solc-${version}`) };
    }),
  );
}

function ofHardhat(): Solc[] {
  const caches = ["hardhat-nodejs", "hardhat-nodejs/Cache"].map((n) =>
    join(dirname(userCache()), n),
  );
  const platforms = caches
    .flatMap((cache) => [join(cache, "compilers-v2"), join(cache, "compilers-v3")])
    .flatMap((store) => listEntries(store).map(({ name }) => join(store, name)));
  const found = platforms.flatMap((folder) =>
    listEntries(folder).flatMap((entry): Solc[] => {
      const version = /-v(\d+\.\d+\.\d+)(\+commit\.[0-9a-f]+)?(\.exe|\.js)?$/.exec(entry.name)?.[1];
      const path = join(folder, entry.name);
      // Hardhat leaves this mark beside a binary that the machine cannot run.
      if (!version || !entry.isFile() || existsSync(`${path}.does.not.work`)) return [];
      return [{ version, kind: path.endsWith(".js") ? "soljson" : "native", path }];
    }),
  );
  return found.sort((a, b) => a.kind.localeCompare(b.kind));
}
