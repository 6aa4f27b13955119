import { withPageLine } from "../../report/sections.js";
import { renderStorage } from "../../report/storage.js";
import { dumpInput, dumpOutput } from "../../schemas/verify/dump-storage.js";
import { defineTool } from "../tool.js";

export const dumpStorage = defineTool({
  name: "dump_storage",
  title: "Dump storage",
  group: "verify",
  effect: "none",
  description:
    "Lists all of a contract's storage by name, the entries of mappings too, with a proof that " +
    "nothing is left out. Works behind a proxy, and on any node that has eth_getProof. A slot " +
    "whose name cannot be found is listed by its hash. A result holds about 20,000 entries.",
  input: dumpInput,
  output: dumpOutput,
  async run(session, given, task) {
    const { fitInResult, runDump } = await import("../../actions/verify/dump-storage.js");
    return fitInResult(await runDump(session, given, task));
  },
  render: (result) => withPageLine(renderStorage(result, 200), result),
});
