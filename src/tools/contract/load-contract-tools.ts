import { count } from "../../primitives/wording.js";
import { noteLines } from "../../report/sections.js";
import { loadInput, loadOutput } from "../../schemas/contract/load-contract.js";
import { defineTool } from "../tool.js";

export const loadContractTools = defineTool({
  name: "load_contract_tools",
  title: "Turn a contract into tools",
  group: "abi",
  effect: "local",
  description:
    "Adds a tool for each function of a deployed contract, and a resource for each event; the tool " +
    "list changes. With only address, the ABI is the project's or an explorer's, through proxies, or " +
    "else a guess from bytecode. Read tools need no key. Write tools simulate, and send only with " +
    "simulate: false. Loading an address again replaces its tools; unload: true removes them.",
  input: loadInput,
  output: loadOutput,
  async run(session, input, task) {
    const { loadOrUnload } = await import("../../actions/contract/load.js");
    const { defineFunctionTool } = await import("./function-tool.js");
    return loadOrUnload(session, input, task, defineFunctionTool);
  },
  render({ address, unloaded, standards, tools, resources, notes = [] }) {
    const what = `${count(tools.length, "tool")} for ${address}`;
    if (unloaded) return `Removed ${what}.`;
    return [
      `Added ${what}${standards.length > 0 ? ` (${standards.join(", ")})` : ""}.`,
      ...tools.map(({ name, kind, signature, guessed }) => {
        return `  ${name}: ${signature}, ${kind}${guessed ? ", guessed" : ""}`;
      }),
      ...(resources.length > 0 ? [`Events: ${resources.join(", ")}`] : []),
      ...noteLines(notes),
    ].join("\n");
  },
});
