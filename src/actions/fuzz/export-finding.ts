import type { Campaign } from "../../fuzz/campaign/campaign.js";
import type { Finding } from "../../fuzz/campaign/finding.js";
import type { TestReport } from "../../fuzz/campaign/report.js";
import { foundryTest } from "../../fuzz/export/foundry-test.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { formatSome } from "../../primitives/wording.js";
import type { ExportFindingAction } from "../../schemas/fuzz/export-finding.js";
import { getCampaigns } from "./get-campaigns.js";

const MAX_NAMED = 20;

/** A finding as a Foundry test with its trace; with `replay`, also put on the session's chain. */
export const exportAndReplay: ExportFindingAction = async (session, input, task) => {
  if (input.replay && session.options.readOnly) {
    const message = "replay changes the chain, which --read-only forbids. Leave it out.";
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const { campaign } = (await getCampaigns(session)).find(input.campaignId);
  const finding = choose(campaign, input.test?.trim());
  const { test, formatter, replay } = finding;
  const { stack = [], callTrace = [] } =
    test.callTrace || !replay.trace ? test : await formatter.explain(replay.trace);
  const exported = {
    test: `${test.contract}.${test.signature}`,
    explanation: test.explanation ?? `reached ${test.value}`,
    ...foundryTest(finding),
    stack,
    callTrace,
  };
  if (!input.replay) return exported;
  const { replayFinding } = await import("./replay-finding.js");
  return { ...exported, replay: await replayFinding(session, finding, task) };
};

function listNames({ contract, name, signature }: TestReport): string[] {
  return [`${contract}.${signature}`, `${contract}.${name}`, signature, name];
}

function toList(tests: TestReport[]): string {
  return formatSome(tests, MAX_NAMED, ({ contract, signature }) => `${contract}.${signature}`);
}

function whyNot({ status, type }: TestReport): string {
  if (status === "shrinking")
    return "is still being shrunk. Call fuzz_status with waitSeconds first.";
  if (status === "error") return "has no confirmed sequence. See its error in fuzz_status.";
  if (type === "optimization")
    return "gets its sequence when the campaign ends. Call fuzz_stop first.";
  return "has not failed, so there is nothing to export.";
}

function choose(campaign: Campaign, name: string | undefined): Finding {
  const isMeant = (test: TestReport): boolean =>
    name === undefined || listNames(test).includes(name);
  const findings = campaign.findings().filter(({ test }) => isMeant(test));
  const [only] = findings;
  if (only && findings.length === 1) return only;
  const refusal = (message: string): CupelError => new CupelError("INVALID_ARGUMENT", message);
  if (only)
    throw refusal(`Name one of these as test: ${toList(findings.map(({ test }) => test))}.`);
  const { tests, error } = campaign.report();
  if (error && tests.length === 0) throw refusal(`The campaign did not start: ${error}`);
  if (name === undefined)
    throw refusal("The campaign has no confirmed finding. Wait for one with fuzz_status.");
  const test = tests.find(isMeant);
  if (test) throw refusal(`${test.name} ${whyNot(test)}`);
  const names = tests.map((one) => one.name);
  const hint = didYouMean(name, names) || " fuzz_status lists them.";
  throw refusal(`The campaign has no test ${sanitize(name)}.${hint}`);
}
