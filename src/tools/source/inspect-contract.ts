import { renderInspection } from "../../report/inspection.js";
import { inspectInput, inspection } from "../../schemas/source/inspection.js";
import { defineTool, lazy } from "../tool.js";

export const inspectContract = defineTool({
  name: "inspect_contract",
  title: "Inspect a contract",
  group: "source",
  effect: "none",
  description:
    "Outlines a contract, inherited parts included: each function with its modifiers and the state " +
    "variables it may write (through internal calls, libraries, modifiers and storage pointers), " +
    "its bases, events, errors and storage layout. Use it to see who can change what. Give " +
    "contract, or address to recognise deployed code among the project's and follow a proxy to its " +
    "implementation. Writes that an external call causes by re-entering are not listed.",
  input: inspectInput,
  output: inspection,
  run: lazy(async () => (await import("../../actions/source/inspect-contract.js")).outlineContract),
  render: renderInspection,
});
