import type { Simulation } from "../debug/simulation.js";
import { type Failure, toFailure } from "../errors.js";
import { Campaign } from "../fuzz/campaign.js";
import { type Loaded, loadConfig, openConfigFile } from "../fuzz/config/load.js";
import { toEchidna } from "../fuzz/coverage.js";
import type { Hire } from "../fuzz/crew.js";
import { type CampaignReport, isFalsified } from "../fuzz/report.js";
import { renderCallTree } from "../report/call-tree.js";
import { renderCampaign, statsLine } from "../report/campaign.js";
import { stackLine } from "../report/simulation.js";
import { openProject, type Project } from "../solidity/project.js";
import { visible } from "../untrusted.js";
import { EXIT } from "./exit-codes.js";
import type { FuzzFlags } from "./fuzz.js";
import { ProgressLine } from "./progress-line.js";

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
  project: Project,
  contract: string | undefined,
  { config, notes }: Loaded,
  hire: Hire | undefined,
): Promise<Campaign> {
  const campaign = new Campaign({ project, choice: { contract }, config, notes, hire });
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
  const { contract, config, json, redis, ...given } = flags;
  const onlyCoordinates = redis !== undefined && given.workers === "0";
  if (onlyCoordinates) delete given.workers;
  if (json) given.format = "json";
  let { format } = given;
  let campaign: Campaign;
  try {
    const file = config === undefined ? undefined : await openConfigFile(config);
    format ??= file?.settings.format;
    const project = await openProject(path);
    const settings = loadConfig({ root: project.root, file, given });
    format = settings.config.format;
    const remote = redis !== undefined && (await import("../fuzz/remote/hire.js"));
    const hire = remote
      ? remote.hireThrough(redis, { root: project.root, onlyCoordinates })
      : undefined;
    campaign = await conduct(project, contract, settings, hire);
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
