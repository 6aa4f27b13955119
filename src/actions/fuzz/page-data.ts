// Gathers what a campaign's page shows.

import type { Campaign } from "../../fuzz/campaign/campaign.js";
import type { Finding } from "../../fuzz/campaign/finding.js";
import { foundryTest } from "../../fuzz/export/foundry-test.js";
import { getErrorMessage } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { stateText } from "../../report/campaign.js";
import { blockerList, campaignPage, toFileHits, toPageSource } from "../../report/html/campaign.js";
import type { BlockerList, CampaignPage, Evidence } from "../../report/html/campaign-data.js";
import { type HtmlPage, renderPage } from "../../report/html/document.js";

type Proof = Omit<Evidence, "test">;

/** With more instructions covered, finding the blockers takes seconds. */
const MOST_POINTS_FOR_BLOCKERS = 5000;
const BLOCKERS_LEFT_OUT: BlockerList = {
  blockers: [],
  total: 0,
  unexamined: 0,
  error: "Finding them takes a while in so much code. Ask for a page with --html, which has them.",
};

const proofs = new WeakMap<Finding["replay"], Promise<Proof>>();
const sources = new WeakMap<Campaign, CampaignPage["files"]>();

/** A failure here costs the page one section, and says why. */
export async function findBlockers(
  campaign: Campaign,
  task: Task,
): Promise<BlockerList | undefined> {
  try {
    const blockers = await campaign.live?.blockers({}, task);
    return blockers && blockerList(blockers);
  } catch (error) {
    return {
      blockers: [],
      total: 0,
      unexamined: 0,
      error: `They could not be found. ${sanitize(getErrorMessage(error))}`,
    };
  }
}

export async function collectPageData(
  campaign: Campaign,
  blockers: BlockerList | undefined,
): Promise<CampaignPage> {
  // All is read before anything is awaited, so that it is of one moment.
  const report = campaign.report();
  const covered = campaign.live
    ? campaign.lineCoverage({ withBranches: true }).filter((it) => it.lines.size > 0)
    : [];
  const files = sources.get(campaign) ?? covered.map(toPageSource);
  if (files.length > 0) sources.set(campaign, files);
  const path = campaign.live?.target.build.contract.path;
  const progress = {
    // The evidence has each trace whole.
    report: { ...report, tests: report.tests.map(({ callTrace, stack, ...test }) => test) },
    state: stateText(report),
    timeline: campaign.timeline,
    hits: covered.map(toFileHits),
    mainFile: path && sanitize(path),
    blockers,
  };
  const evidence = campaign.findings().flatMap((finding) => {
    const test = report.tests.indexOf(finding.test);
    return getProof(finding)?.then((proof) => ({ test, ...proof })) ?? [];
  });
  return { progress, files, evidence: await Promise.all(evidence) };
}

/** Does what the page needs for the findings so far, so that the end of the campaign need not. */
export async function prepareEvidence(campaign: Campaign): Promise<void> {
  await Promise.allSettled(campaign.findings().map(getProof));
}

function getProof(finding: Finding): Promise<Proof> | undefined {
  const { replay, formatter } = finding;
  if (replay.trace && !proofs.has(replay)) {
    const foundry = getTest(finding);
    proofs.set(
      replay,
      formatter.whole(replay.trace).then((trace) => ({ trace, foundry })),
    );
  }
  return proofs.get(replay);
}

function getTest(finding: Finding): Proof["foundry"] {
  try {
    return foundryTest(finding);
  } catch (error) {
    return { error: sanitize(getErrorMessage(error)) };
  }
}

export async function buildPage(campaign: Campaign, task: Task): Promise<HtmlPage> {
  return campaignPage(await collectPageData(campaign, await findBlockers(campaign, task)));
}

/** The page among the coverage files, for which every verdict waits. */
export async function renderCoveragePage(campaign: Campaign, task: Task): Promise<string> {
  const isSmall = campaign.report().stats.coveragePoints <= MOST_POINTS_FOR_BLOCKERS;
  const blockers = isSmall ? await findBlockers(campaign, task) : BLOCKERS_LEFT_OUT;
  return renderPage(campaignPage(await collectPageData(campaign, blockers)));
}
