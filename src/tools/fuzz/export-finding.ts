import { renderExportedFinding } from "../../report/exported-finding.js";
import { exportFindingInput, exportFindingOutput } from "../../schemas/fuzz/export-finding.js";
import { defineTool, lazy } from "../tool.js";

export const exportFinding = defineTool({
  name: "export_finding",
  title: "Export a finding",
  group: "fuzz",
  effect: "local",
  description:
    "Gives a campaign's finding as a Foundry test, which fails under forge until the bug is fixed, " +
    "and the trace of the failing call. It writes no file. With replay, the deployment and the " +
    "sequence are also put on the server's chain, for read_storage, trace_transaction and simulate_tx.",
  input: exportFindingInput,
  output: exportFindingOutput,
  run: lazy(async () => (await import("../../actions/fuzz/export-finding.js")).exportAndReplay),
  render: renderExportedFinding,
});
