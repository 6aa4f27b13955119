import { z } from "zod";
import { waitUntilLive } from "../../actions/fuzz/get-campaigns.js";
import { count } from "../../primitives/wording.js";
import { campaignId, sequenceText, workers } from "../../schemas/fuzz/campaign-status.js";
import { defineTool } from "../tool.js";

export const injectFuzzTransactions = defineTool({
  name: "inject_fuzz_transactions",
  title: "Steer a campaign to a sequence",
  group: "fuzz",
  effect: "local",
  description:
    "Has a running campaign spend much of its time on a sequence of calls: as written, and with " +
    "other senders, delays and up to three random calls between the steps. Injections add up " +
    "until clear_fuzz_priorities. A second later, the status says whether each one helped.",
  input: z.object({
    transactions: sequenceText.describe(
      "Calls as in Solidity, separated by ;, with ? for what the fuzzer chooses. Each may have a " +
        "sender, a value and a delay: " +
        'approve(0x10, ?); Vault.deposit([1, ?], (true, "a")) from 0x20000 with 1 ether after 2 days; f(uint8)(1)',
    ),
    campaignId,
  }),
  output: z.object({ injection: z.number().describe("Its id in the status."), workers }),

  async run(session, { transactions, campaignId }, task) {
    const { live } = await waitUntilLive(session, campaignId, task);
    return { injection: live.inject(transactions), workers: live.workers };
  },
  render: ({ workers }) => `Fuzzing that sequence on ${count(workers, "worker")}.`,
});
