import { accessSync, constants, existsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { parse, resolve } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { foundryBinary } from "../../chain/anvil/foundry-binary.js";
import { Core } from "../../evm/core.js";
import { environment } from "../../primitives/environment.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { NODE_RANGE } from "../../primitives/version.js";
import { installedCompilers } from "../../project/compiler/installed.js";
import { findProgram, runProgram } from "../../project/compiler/programs.js";
import { ancestors } from "../../project/sources/paths.js";
import type { Session } from "../../session/session.js";
import { userCache } from "../../store/home.js";
import { type Observation, ok, problem, warning } from "./observation.js";

const PROBE_TIMEOUT_MS = 20_000;

export function checkRuntime(): Observation[] {
  const { platform, arch, versions } = process;
  const found = `Node ${versions.node} on ${platform} ${arch}.`;
  if (!satisfies(versions.node, NODE_RANGE, { includePrerelease: true })) {
    return [problem(`${found} cupel needs ${NODE_RANGE}: install a newer Node.`)];
  }
  return [ok(platform === "linux" ? found : `${found} Only Linux is tested.`)];
}

export function checkEngine(): Observation[] {
  try {
    // Nothing runs, so the core never calls its host.
    new Core(new Proxy({}, { get: () => () => {} }) as ConstructorParameters<typeof Core>[0]);
    return [ok("It loads, and gets its memory.")];
  } catch (error) {
    if (error instanceof CupelError) return [problem(error.message)];
    const next = "Install cupel again, and run it on a 64-bit Node with WebAssembly";
    return [problem(`It does not load: ${getErrorMessage(error)}. ${next}.`)];
  }
}

export async function checkAnvil(): Promise<Observation[]> {
  const path = foundryBinary("anvil");
  const options = { cwd: parse(path).dir, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  try {
    const banner = await runProgram(path, ["--version"], options);
    return [ok(`${/\d+\.\d+\.\d+/.exec(banner)?.[0]}, at ${path}.`)];
  } catch (error) {
    const next = "Install cupel again, or run a node yourself and pass --rpc.";
    return [problem(`${path} does not run: ${getErrorMessage(error)}. ${next}`)];
  }
}

export async function checkCompilers(session: Session): Promise<Observation[]> {
  // A project that cannot be opened is another check's to report.
  const reach = await session.project().then(
    (project) => project.reach,
    () => resolve(session.options.project),
  );
  const compilers = (await installedCompilers(reach)).map(({ version, kind }) =>
    kind === "native" ? `${version} (native)` : version,
  );
  const found = `${[...new Set(compilers)].join(", ")}.`;
  return findProgram("npm", reach)
    ? [ok(`${found} Others are downloaded with npm when a project needs them.`)]
    : [warning(`${found} No other can be downloaded: put npm, or that solc, on the PATH.`)];
}

export function checkFolders(): Observation[] {
  const home = environment.home();
  const folders: [purpose: string, path: string | undefined, variable: string][] = [
    ["Working files", home, "CUPEL_HOME"],
    ["Compilers and caches", userCache(), "XDG_CACHE_HOME"],
    ["Temporary files", tmpdir(), process.platform === "win32" ? "TEMP" : "TMPDIR"],
  ];
  return folders.flatMap(([purpose, path, variable]) => {
    if (path === undefined) return [];
    // We create the first two when they are needed, and never the last.
    const isUsable = canWrite(resolve(path)) && (path !== tmpdir() || existsSync(path));
    return isUsable
      ? ok(`${purpose} go to ${path}.`)
      : problem(`${purpose} cannot be written to ${path}. Set ${variable} to a writable folder.`);
  });
}

/** Whether a folder, or the one in which it would be made, takes new files. */
function canWrite(folder: string): boolean {
  const nearest = ancestors(folder).find(existsSync) ?? folder;
  try {
    accessSync(nearest, constants.W_OK);
    return statSync(nearest).isDirectory();
  } catch {
    return false;
  }
}
