import type { Simulation } from "../debug/simulation.js";
import { type Failure, toFailure } from "../errors.js";
import { Campaign, type CampaignOptions } from "../fuzz/campaign.js";
import { loadConfig, openConfigFile } from "../fuzz/config/load.js";
import { toEchidna } from "../fuzz/coverage.js";
import { type CampaignReport, isFalsified } from "../fuzz/report.js";
import type { CampaignServer } from "../mcp/campaign-server.js";
import { renderCallTree } from "../report/call-tree.js";
import { renderCampaign, statsLine } from "../report/campaign.js";
import { campaignJob } from "../report/ci/campaign.js";
import { undoneJob } from "../report/ci/job.js";
import { withPageLine } from "../report/page-line.js";
import { stackLine } from "../report/simulation.js";
import { openProject, type Project } from "../solidity/project.js";
import { writeAtomically } from "../store/atomic.js";
import { drawPage } from "../tools/fuzz/draw-page.js";
import { visible } from "../untrusted.js";
import { openCiFiles } from "./ci-files.js";
import { EXIT } from "./exit-codes.js";
import type { FuzzFlags } from "./fuzz.js";
import { pageFileOf } from "./page-file.js";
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
  process.stderr.write(`cupel: Watch the campaign at ${new URL("/", server.url)}\n`);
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

/** Gives the path. A page that cannot be written must not cost the verdicts. */
async function writePage(campaign: Campaign, path: string): Promise<string | undefined> {
  const impatience = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => impatience.abort());
  try {
    await writeAtomically(path, await drawPage(campaign, { signal: impatience.signal }));
    return path;
  } catch (error) {
    printFailure(toFailure(error));
    return undefined;
  }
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
  const { contract, config, json, html, redis, junit, sarif, ...given } = flags;
  const writeCiFiles = await openCiFiles("fuzz", { junit, sarif });
  const onlyCoordinates = redis !== undefined && given.workers === "0";
  if (onlyCoordinates) delete given.workers;
  if (json) given.format = "json";
  let { format } = given;
  let project: Project;
  let campaign: Campaign;
  let server: CampaignServer | undefined;
  let pageFile: string | undefined;
  try {
    pageFile = await pageFileOf(html);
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
      drawPage,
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
    await writeCiFiles(undoneJob("fuzz", failure.message));
    return EXIT.notDone;
  }

  const report = campaign.report();
  if (campaign.failure) printFailure(campaign.failure);
  const htmlPath = pageFile && (await writePage(campaign, pageFile));
  if (format === "json")
    console.log(JSON.stringify({ ...report, htmlPath, coverage: toEchidna(campaign.coverage()) }));
  else if (format === "text" && (report.success || report.tests.some(isFalsified))) {
    console.log(
      withPageLine(
        renderCampaign(report, {
          allEvents: campaign.config.allEvents,
          shown: campaign.config.quiet ? [] : campaign.announced,
        }),
        { htmlPath },
      ),
    );
  }
  await writeCiFiles(campaignJob(report, project.root, campaign.findings()[0]?.target.build));
  if (server) await dismiss(server);
  await campaign.kill();
  await project.close();
  const code = exitCodeOf(report);
  return code === EXIT.allHolds && htmlPath !== pageFile ? EXIT.notDone : code;
}
