import { z } from "zod";
import { getCampaigns } from "../../actions/fuzz/get-campaigns.js";
import type { StackEntry, TraceNode } from "../../debug/simulation.js";
import type { Campaign } from "../../fuzz/campaign/campaign.js";
import type { Finding } from "../../fuzz/campaign/finding.js";
import type { TestReport } from "../../fuzz/campaign/report.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import { formatSome } from "../../primitives/wording.js";
import { renderCallTree } from "../../report/call-tree.js";
import { joinSections, noteLines } from "../../report/sections.js";
import { stackLine } from "../../report/simulation.js";
import { campaignId } from "../../schemas/campaign-status.js";
import type { ChainReplay } from "../../schemas/chain-replay.js";
import { chainReplay } from "../../schemas/chain-replay.js";
import { stackEntry, traceNode } from "../../schemas/simulation.js";
import { defineTool } from "../tool.js";

const MAX_NAMED = 20;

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
  const hint =
    didYouMean(
      name,
      tests.map((one) => one.name),
    ) || " fuzz_status lists them.";
  throw refusal(`The campaign has no test ${sanitize(name)}.${hint}`);
}

function replayLines({
  reproduced,
  snapshotId,
  accounts,
  transactions,
  notes,
}: ChainReplay): string[] {
  return [
    reproduced
      ? "It is on the chain, and ends there in the same way."
      : "It is on the chain, but does NOT end there in the same way.",
    ...accounts.map(
      ({ address, contract, label }) => `  ${label ?? contract ?? "(unknown code)"} at ${address}`,
    ),
    ...transactions.map(
      ({ call, txHash, reverted }) => `  ${txHash} ${call}${reverted ? " reverted" : ""}`,
    ),
    ...noteLines(notes),
    `revert_snapshot with ${snapshotId} takes it off again.`,
  ];
}

export const exportFinding = defineTool({
  name: "export_finding",
  title: "Export a finding",
  group: "fuzz",
  effect: "local",
  description:
    "Gives a campaign's finding as a Foundry test, which fails under forge until the bug is fixed, " +
    "and the trace of the failing call. It writes no file. With replay, the deployment and the " +
    "sequence are also put on the server's chain, for read_storage, trace_transaction and simulate_tx.",
  input: z.object({
    campaignId,
    test: z
      .string()
      .optional()
      .describe("Its name or signature. Default: the only one that failed."),
    replay: z
      .boolean()
      .optional()
      .describe("Put it on the server's chain, after a snapshot. This sets the chain's clock."),
  }),
  output: z.object({
    test: z.string(),
    explanation: z.string(),
    fileName: z.string().describe("For the project's test folder."),
    source: z.string(),
    stack: z.array(stackEntry).describe("Innermost first."),
    callTrace: z.array(traceNode).describe("Of the property, or else of the last call."),
    replay: chainReplay.optional(),
  }),

  async run(session, input, task) {
    if (input.replay && session.options.readOnly) {
      const message = "replay changes the chain, which --read-only forbids. Leave it out.";
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const { campaign } = (await getCampaigns(session)).find(input.campaignId);
    const finding = choose(campaign, input.test?.trim());
    const { test, formatter, replay } = finding;
    const { foundryTest } = await import("../../fuzz/export/foundry-test.js");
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
    const { replayFinding } = await import("../../actions/fuzz/replay-finding.js");
    return { ...exported, replay: await replayFinding(session, finding, task) };
  },

  render({ test, explanation, fileName, source, stack, callTrace, replay }) {
    const sections = [
      [
        `${test}: ${explanation}`,
        ...(stack as StackEntry[]).map((entry) => `  ${stackLine(entry)}`),
      ],
      renderCallTree(callTrace as TraceNode[]),
      replay ? replayLines(replay) : [],
      [`Save as test/${fileName}:`, "", source],
    ];
    return joinSections(sections);
  },
});
