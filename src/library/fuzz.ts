import { coveragePage } from "../actions/fuzz/coverage-page.js";
import type { CampaignReport } from "../fuzz/campaign/report.js";
import { CupelError, fromFailure } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";

export type FuzzOptions = {
  /** A project's folder, or one Solidity file. The default is the working directory. */
  project?: string;
  /** `Name` or `path/File.sol:Name`. The default is the only contract with properties. */
  contract?: string;
  /** Solidity source that declares the contract. It can import the project's files. */
  source?: string;
  /** Settings under Echidna's keys, or the path of a file of them. */
  config?: Record<string, unknown> | string;
  /** The environment variables that the harness can read. */
  env?: Record<string, string>;
  /** Stops the campaign, which then reports what it has. */
  signal?: AbortSignal;
};

/** Those fields of `cupel fuzz --json` that say something of a campaign that ran to its end. */
export type FuzzResult = Pick<
  CampaignReport,
  "contract" | "mode" | "endedBy" | "tests" | "stats" | "functions" | "warnings" | "notes"
>;

/**
 * Runs a campaign to its end. A test that failed has Echidna's status `solved`, and one that could
 * not be checked has `error`: only `passed` is a pass. A job that cannot be done throws a
 * `CupelError`.
 *
 * @example
 * const { tests } = await fuzz({ project: "Vault.sol", config: { testLimit: 1_000_000 } });
 * const holds = tests.every(({ status }) => status === "passed");
 */
export async function fuzz(options: FuzzOptions = {}): Promise<FuzzResult> {
  const { project: typed, contract, source, config = {}, env = {}, signal, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    const message = `fuzz takes project, contract, source, config, env and signal, but not ${sanitize(unknown)}. Settings such as testLimit go in config.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const [{ Campaign }, { loadConfig, openConfigFile }, { locateTarget }, { openProject }] =
    await Promise.all([
      import("../fuzz/campaign/campaign.js"),
      import("../fuzz/config/load.js"),
      import("../fuzz/config/locate-target.js"),
      import("../project/project.js"),
    ]);
  const sources =
    typeof config === "string" ? { file: await openConfigFile(config) } : { given: config };
  const { path, workingDir } = locateTarget(typed, sources.file);
  const project = await openProject(path, workingDir);
  try {
    const settings = loadConfig({ root: project.root, reach: project.reach, ...sources });
    const campaign = new Campaign({
      project,
      choice: { contract, source },
      ...settings,
      env: Object.entries(env),
      coveragePage,
    });
    const stop = (): void => campaign.stop();
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    await campaign.ended;
    signal?.removeEventListener("abort", stop);
    if (campaign.failure) throw fromFailure(campaign.failure);
    const { success, error, running, seed, injections, samples, ...result } = campaign.report();
    return result;
  } finally {
    await project.close();
  }
}
