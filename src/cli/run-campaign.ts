import type { Simulation } from "../debug/simulation.js";
import { type Failure, toFailure } from "../errors.js";
import { Campaign, type CampaignOptions } from "../fuzz/campaign.js";
import { loadConfig, openConfigFile } from "../fuzz/config/load.js";
import { toEchidna } from "../fuzz/coverage.js";
import { type CampaignReport, isFalsified } from "../fuzz/report.js";
import type { CampaignServer } from "../mcp/campaign-server.js";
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

/** Starts it behind its server, if it is to have one. */
async function start(
  path: string,
  options: CampaignOptions,
): Promise<{ campaign: Campaign; server?: CampaignServer }> {
  const begin = (): Campaign => follow(new Campaign(options), options.project);
  const port = options.config.server;
  if (port === undefined) return { campaign: begin() };
  const { serveCampaign } = await import("../mcp/campaign-server.js");
  const server = await serveCampaign(path, port, begin);
  process.stderr.write(`cupel: MCP server listening on ${server.url}\n`);
  return { campaign: server.campaign, server };
}

/** Shows its progress, and lets signals stop it. */
function follow(campaign: Campaign, project: Project): Campaign {
  const progress = new ProgressLine(campaign.config.quiet);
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
  void campaign.ended.then(() => progress.end());
  return campaign;
}

/** A signal ends the wait. */
async function dismiss(server: CampaignServer): Promise<void> {
  const impatience = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => impatience.abort());
  if (server.campaign.report().endedBy !== "stop") await server.linger(impatience.signal);
  await server.close();
}

/** `cupel fuzz`. Gives the exit code. */
export async function runCampaign(path: string, flags: FuzzFlags): Promise<number> {
  const { contract, config, json, redis, ...given } = flags;
  const onlyCoordinates = redis !== undefined && given.workers === "0";
  if (onlyCoordinates) delete given.workers;
  if (json) given.format = "json";
  let { format } = given;
  let project: Project;
  let campaign: Campaign;
  let server: CampaignServer | undefined;
  try {
    const file = config === undefined ? undefined : await openConfigFile(config);
    format ??= file?.settings.format;
    project = await openProject(path);
    const settings = loadConfig({ root: project.root, file, given, serves: true });
    format = settings.config.format;
    const remote = redis !== undefined && (await import("../fuzz/remote/hire.js"));
    const hire = remote
      ? remote.hireThrough(redis, { root: project.root, onlyCoordinates })
      : undefined;
    ({ campaign, server } = await start(path, {
      project,
      choice: { contract },
      ...settings,
      hire,
    }));
    await campaign.ended;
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
  if (server) await dismiss(server);
  await project.close();
  return exitCodeOf(report);
}
