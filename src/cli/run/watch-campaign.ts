// A campaign as the one who runs it sees it: progress, signals and its server.

import { Campaign, type CampaignOptions } from "../../fuzz/campaign/campaign.js";
import { isFalsified } from "../../fuzz/campaign/report.js";
import { count } from "../../primitives/wording.js";
import { statsLine } from "../../report/campaign.js";
import { interruption } from "../interruption.js";
import { log } from "../output.js";
import { ProgressLine } from "../progress-line.js";

export type WatchedCampaign = {
  campaign: Campaign;
  /** Ends the campaign, and its server once clients have had time to learn the end. */
  dismiss(): Promise<void>;
};

/** Starts it behind its server, if it is to have one. */
export async function startWatched(
  path: string,
  options: CampaignOptions,
): Promise<WatchedCampaign> {
  const port = options.config.server;
  if (port === undefined) {
    const campaign = start(options);
    return { campaign, dismiss: () => campaign.kill() };
  }
  const { serveCampaign } = await import("../../mcp/campaign-server.js");
  const { campaign, url, linger, close } = await serveCampaign(path, port, () => start(options));
  log(`MCP server listening on ${url}`);
  log(`Watch the campaign at ${new URL("/", url)}`);
  const interrupted = interruption();
  async function dismiss(): Promise<void> {
    await linger(interrupted);
    await close();
  }
  return { campaign, dismiss };
}

function start(options: CampaignOptions): Campaign {
  const campaign = new Campaign(options);
  const progress = new ProgressLine(campaign.config.quiet);
  campaign.on("note", (note) => progress.log(note));
  campaign.on("falsified", ({ name }) =>
    progress.log(`${name} has failed. Shrinking its sequence.`),
  );
  campaign.on("started", () => {
    // The compiler's thread holds a lot of memory, and is of no more use.
    void options.project.close();
    progress.follow(() => {
      const report = campaign.report();
      return `${report.tests.filter(isFalsified).length} of ${count(report.tests.length, "test")} failed; ${statsLine(report)}`;
    });
  });
  stopOnSignals(campaign, progress);
  void campaign.ended.then(() => progress.end());
  return campaign;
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
