import type { Simulation } from "../debug/simulation.js";
import { type Failure, toFailure } from "../errors.js";
import { Campaign } from "../fuzz/campaign.js";
import { resolveConfig } from "../fuzz/config/settings.js";
import { toEchidna } from "../fuzz/coverage.js";
import { type CampaignReport, isFalsified } from "../fuzz/report.js";
import { renderCallTree } from "../report/call-tree.js";
import { renderCampaign, statsLine } from "../report/campaign.js";
import { stackLine } from "../report/simulation.js";
import { openProject } from "../solidity/project.js";
import { visible } from "../untrusted.js";
import { EXIT } from "./exit-codes.js";
import type { FuzzFlags } from "./fuzz.js";
import { ProgressLine } from "./progress-line.js";

async function readSettings({
  contract,
  config,
  json,
  ...flags
}: FuzzFlags): Promise<ReturnType<typeof resolveConfig>> {
  // The YAML parser takes longer to load than a short campaign takes to run.
  const file =
    config && (await (await import("../fuzz/config/config-file.js")).readConfigFile(config));
  return resolveConfig(file || {}, flags, json ? { format: "json" } : {});
}

function printFailure({ message, context = {} }: Failure): void {
  const { stack = [], callTrace = [] } = context as Partial<Simulation>;
  const lines = [`cupel: ${visible(message)}`, ...stack.map((entry) => `  ${stackLine(entry)}`)];
  if (callTrace.length > 1) lines.push("Calls:", ...renderCallTree(callTrace));
  process.stderr.write(`${lines.join("\n")}\n`);
}

function exitCodeOf({ success, tests }: CampaignReport): number {
  if (!success || tests.some(({ status }) => status === "error")) return EXIT.notDone;
  return tests.some(isFalsified) ? EXIT.finding : EXIT.allHolds;
}

/** The first signal lets findings be shrunk and reported. The second does not wait. */
function stopOnSignals(campaign: Campaign, progress: ProgressLine): void {
  let asked = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (asked) void campaign.kill();
      else progress.log("Stopping. Findings are shrunk first; Ctrl-C again skips that.");
      asked = true;
      campaign.stop();
    });
  }
}

async function conduct(
  path: string,
  flags: FuzzFlags,
  { config, notes }: Awaited<ReturnType<typeof readSettings>>,
): Promise<Campaign> {
  const project = await openProject(path);
  const campaign = new Campaign({ project, choice: { contract: flags.contract }, config, notes });
  const progress = new ProgressLine(config.quiet);
  campaign.on("note", (note) => progress.log(note));
  campaign.on("falsified", ({ name }) =>
    progress.log(`${name} has failed. Shrinking its sequence.`),
  );
  campaign.on("started", () => {
    // The compiler's thread holds a lot of memory, and is of no more use.
    void project.close();
    progress.follow(() => {
      const report = campaign.report();
      return `${report.tests.filter(isFalsified).length} of ${report.tests.length} tests failed; ${statsLine(report)}`;
    });
  });
  stopOnSignals(campaign, progress);
  await campaign.ended;
  progress.end();
  await project.close();
  return campaign;
}

/** `cupel fuzz`. Gives the exit code. */
export async function runCampaign(path: string, flags: FuzzFlags): Promise<number> {
  let format = flags.json ? "json" : flags.format;
  let campaign: Campaign;
  try {
    const settings = await readSettings(flags);
    format = settings.config.format;
    campaign = await conduct(path, flags, settings);
  } catch (error) {
    const failure = toFailure(error);
    printFailure(failure);
    if (format === "json")
      console.log(
        JSON.stringify({
          success: false,
          error: failure.message,
          seed: 0,
          coverage: {},
          tests: [],
        }),
      );
    return EXIT.notDone;
  }

  const report = campaign.report();
  if (campaign.failure) printFailure(campaign.failure);
  if (format === "json")
    console.log(JSON.stringify({ ...report, coverage: toEchidna(campaign.coverage()) }));
  else if (format === "text" && (report.success || report.tests.some(isFalsified))) {
    console.log(
      renderCampaign(report, {
        allEvents: campaign.config.allEvents,
        shown: campaign.config.quiet ? [] : campaign.announced,
      }),
    );
  }
  return exitCodeOf(report);
}
