import { z } from "zod";
import { waitUntilLive } from "../../actions/fuzz/get-campaigns.js";
import type { TraceNode } from "../../debug/simulation.js";
import { STEP_STATUSES } from "../../fuzz/campaign/report.js";
import { renderCallTree } from "../../report/call-tree.js";
import { campaignId, sequenceText } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

const status = z.enum(STEP_STATUSES);

/** Echidna writes a frame as `Contract::function`. */
function inEchidnasStyle(row: TraceNode): TraceNode {
  return row.status ? { ...row, text: row.text.replace(/^([^(]*)\.(?=[\w$]+\()/, "$1::") } : row;
}

export const executeSequence = defineTool({
  name: "execute_sequence",
  title: "Try a sequence on a campaign's deployment",
  group: "fuzz",
  effect: "none",
  description:
    "Runs calls from the campaign's fresh deployment and tells what each did: its outcome, gas, " +
    "events, revert reason, returned value, and the tests that then fail. Views can be called " +
    "too. The campaign is left as it was, and may have ended.",
  input: z.object({
    transactions: sequenceText.describe(
      "As for inject_fuzz_transactions, without ?: deposit() with 1 ether; withdraw(5) from 0x20000",
    ),
    // Some clients send a flag as text.
    trace: z
      .preprocess((flag) => (typeof flag === "string" ? /^true$/i.test(flag) : flag), z.boolean())
      .optional()
      .describe("Also give the call tree of the last call. Default: false."),
    campaignId,
  }),
  output: z.object({
    status,
    transaction_count: z.number(),
    failed_tx_index: z
      .number()
      .nullable()
      .describe("From 1. A failed assertion outranks a revert."),
    final_block_number: z.string(),
    final_timestamp: z.string(),
    transactions: z.array(
      z.object({
        index: z.number(),
        call: z.string(),
        status,
        result: z.string(),
        gas_used: z.number(),
        logs: z.array(z.string()).describe("Its events, then why it reverted."),
        returned: z.string().optional(),
        failed_tests: z.array(z.string()).optional(),
      }),
    ),
    trace: z.string().optional(),
  }),

  async run(session, { transactions, trace = false, campaignId }, task) {
    const { live } = await waitUntilLive(session, campaignId, task);
    const { callTrace, ...execution } = await live.execute(transactions, trace, task);
    const lines = callTrace && renderCallTree(callTrace.map(inEchidnasStyle));
    return { ...execution, ...(lines && { trace: lines.map((line) => line.slice(2)).join("\n") }) };
  },
  render: (execution) => JSON.stringify(execution),
});
