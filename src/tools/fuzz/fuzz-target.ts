import { fuzzTargetInput, fuzzTargetOutput } from "../../schemas/fuzz/fuzz-target.js";
import { defineTool, lazy } from "../tool.js";

export const fuzzTarget = defineTool({
  name: "fuzz_target",
  title: "List what a campaign can call",
  group: "fuzz",
  effect: "none",
  description:
    "The contract under test with the signature of each function, the other contracts that the campaign calls, and its senders.",
  input: fuzzTargetInput,
  output: fuzzTargetOutput,
  run: lazy(async () => (await import("../../actions/fuzz/list-callable.js")).listCallable),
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
