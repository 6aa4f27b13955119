import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { CupelError } from "../primitives/errors.js";
import { ancestors } from "../project/sources/paths.js";
import { type CiJob, undoneJob } from "../report/ci/job.js";
import { renderJunit } from "../report/ci/junit.js";
import { renderSarif } from "../report/ci/sarif.js";
import { writeAtomically } from "../store/atomic.js";
import { checkOutputFile, tryWriting } from "./output-files.js";

type CiFlags = { junit?: string | undefined; sarif?: string | undefined };

/**
 * Gives the function that writes the files of `--junit` and `--sarif`, and says if it could. Until
 * it is called they say that the job did not end, so that a killed run leaves no earlier run's pass.
 */
export async function openCiFiles(
  command: CiJob["command"],
  flags: CiFlags,
): Promise<(job: CiJob) => Promise<boolean>> {
  const started = performance.now();
  const junit = await checkOutputFile(flags.junit, "--junit", "junit.xml", /\.xml$/i);
  const sarif = await checkOutputFile(flags.sarif, "--sarif", "cupel.sarif", /\.sarif(\.json)?$/i);
  if (junit && junit === sarif) {
    throw new CupelError("INVALID_ARGUMENT", "--junit and --sarif name the same file. Give two.");
  }
  const here = process.cwd();
  const repository = ancestors(here).find((folder) => existsSync(join(folder, ".git")));
  const write = async (job: CiJob): Promise<void> => {
    if (junit) await writeAtomically(junit, renderJunit(job, (performance.now() - started) / 1000));
    if (sarif) await writeAtomically(sarif, renderSarif(job, repository ?? here));
  };
  // These go first, since a full disk would leave them in place.
  for (const earlier of [junit, sarif]) if (earlier) await rm(earlier).catch(() => {});
  await write(undoneJob(command, "It did not run to its end. See its log."));
  return (job) => tryWriting(() => write(job));
}
