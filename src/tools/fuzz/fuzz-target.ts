import { z } from "zod";
import { deployed } from "../../actions/fuzz/live-campaign.js";
import { checksumAddress, shortAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { campaignId } from "../../schemas/campaign-status.js";
import { defineTool } from "../tool.js";

const signatures = z.array(z.string());

export const fuzzTarget = defineTool({
  name: "fuzz_target",
  title: "List what a campaign can call",
  group: "fuzz",
  effect: "none",
  description:
    "The contract under test with the signature of each function, the other contracts that the campaign calls, and its senders.",
  input: z.object({ campaignId }),
  output: z.object({
    contract: z.string(),
    address: z.string(),
    functions: signatures,
    others: z.array(z.object({ contract: z.string(), address: z.string(), functions: signatures })),
    senders: z.array(z.string()),
  }),

  async run(session, { campaignId }, task) {
    const { target, targets } = (await deployed(session, campaignId, task)).live;
    const functionsAt = (address: string): string[] =>
      targets.callables
        .filter((callable) => callable.address === address)
        .map(({ signature }) => sanitize(signature, 2000))
        .sort();
    const names = new Map(targets.callables.map(({ address, contract }) => [address, contract]));
    const { contractAddr } = target.config;
    names.delete(contractAddr);
    return {
      contract: sanitize(target.build.contract.id),
      address: checksumAddress(contractAddr),
      functions: functionsAt(contractAddr),
      others: [...names].map(([address, contract]) => ({
        contract: sanitize(contract),
        address: checksumAddress(address),
        functions: functionsAt(address),
      })),
      senders: targets.senders.map(shortAddress),
    };
  },
  render({ contract, functions, others, senders }) {
    const list = (signatures: string[]): string[] => signatures.map((one) => `- ${one}`);
    return [
      `Contract: ${contract}`,
      "Functions:",
      ...list(functions),
      ...others.flatMap((other) => [
        `${other.contract} at ${other.address}:`,
        ...list(other.functions),
      ]),
      `Senders: ${senders.join(", ")}`,
      "",
    ].join("\n");
  },
});
