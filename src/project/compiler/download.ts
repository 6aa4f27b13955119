import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { environment } from "../../primitives/environment.js";
import { CupelError, getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { writeAtomically } from "../../store/atomic.js";
import { draftFor } from "../../store/drafts.js";
import { userCache } from "../../store/home.js";
import { downloadedSolcPath, type Solc } from "./installed.js";
import { findProgram, runProgram, trustedPath } from "./programs.js";

const TIMEOUT_MS = 180_000;
const SOLJSON = "package/soljson.js";

/** npm's packages of these versions are faulty, and were published again with `-fixed`. */
const REPUBLISHED = ["0.8.7", "0.8.14", "0.8.23"];
/** npm's package of this version holds 0.8.0, and there is no other. */
const MISPUBLISHED = "0.8.1";

/** Fetches npm's build of a solc version into the user's cache, with the user's own npm settings. */
export async function downloadSolc(version: string, reach: string, task: Task): Promise<Solc> {
  if (version === MISPUBLISHED) {
    const message = `solc ${version} is not installed, and npm's package of it holds another version. Put solc ${version} on the PATH, or build once with forge or Hardhat.`;
    throw new CupelError("COMPILER_UNAVAILABLE", message, { version });
  }
  const release = REPUBLISHED.includes(version) ? `${version}-fixed` : version;
  task.progress?.(`Downloading solc ${version} from npm (once)`);
  let scratch: string | undefined;
  try {
    const npm = findProgram("npm", reach);
    if (!npm) throw new Error("npm is not on the PATH");
    scratch = await draftFor(join(userCache(), "solc"));
    await mkdir(scratch, { recursive: true, mode: 0o700 });
    // This makes the folder npm's project, so that it looks for no .npmrc above it.
    await writeFile(join(scratch, "package.json"), "{}");
    const flags = [
      "--ignore-scripts",
      "--fetch-retries=0",
      "--fetch-timeout=60000",
      "--no-workspaces",
    ];
    const limits = [AbortSignal.timeout(TIMEOUT_MS), ...(task.signal ? [task.signal] : [])];
    const options = { cwd: scratch, signal: AbortSignal.any(limits), env: npmEnvironment(reach) };
    await runProgram(npm, ["pack", `solc@${release}`, "--loglevel=error", ...flags], options);
    const tarball = (await readdir(scratch)).find((name) => name.endsWith(".tgz")) ?? "";
    const { parseTarGzip } = await import("nanotar");
    const files = await parseTarGzip(await readFile(join(scratch, tarball)));
    const soljson = files.find(({ name }) => name === SOLJSON)?.data;
    if (!soljson) throw new Error(`the package has no ${SOLJSON}`);
    await writeAtomically(downloadedSolcPath(version), soljson);
    return { version, kind: "soljson", path: downloadedSolcPath(version) };
  } catch (error) {
    task.signal?.throwIfAborted();
    // npm's full report quotes the registry's URL, which may hold a token.
    const code = /npm (?:error|ERR!) code (\w+)/.exec(getErrorMessage(error))?.[1];
    const cause = code
      ? `npm failed with ${code}`
      : getErrorMessage(error).replace(/\w+:\/\/\S+/g, "…");
    const next =
      code === "ETARGET"
        ? "npm has no such version: check the pragma and the project's configuration."
        : `Connect to the network once, or put solc ${version} on the PATH.`;
    throw new CupelError(
      "COMPILER_UNAVAILABLE",
      `solc ${version} is not installed and could not be downloaded (${sanitize(cause)}). ${next}`,
      { version },
    );
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/** `npm run` and `npx` pass the .npmrc of the folder that they run in on to us as variables. */
function npmEnvironment(reach: string): Record<string, string | undefined> {
  const inherited = environment.inherited();
  const startedIn = inherited.npm_config_local_prefix;
  const isTainted = startedIn !== undefined && existsSync(join(startedIn, ".npmrc"));
  const kept = Object.entries(inherited).filter(
    ([name]) => name.toUpperCase() !== "PATH" && !(isTainted && /^npm_config_/i.test(name)),
  );
  return { ...Object.fromEntries(kept), PATH: trustedPath(reach).join(delimiter) };
}
