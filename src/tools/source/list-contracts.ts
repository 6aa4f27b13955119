import { noteLines } from "../../report/sections.js";
import { listContractsInput, listContractsOutput } from "../../schemas/source/list-contracts.js";
import { defineTool, lazy } from "../tool.js";

export const listContracts = defineTool({
  name: "list_contracts",
  title: "List the contracts",
  group: "source",
  effect: "none",
  description:
    "Lists the project's contracts, interfaces and libraries with their files, and the address of " +
    "each that deploy_contract has put on the server's chain. Start here. Nothing is compiled, so " +
    "it works on a project that does not build.",
  input: listContractsInput,
  output: listContractsOutput,
  run: lazy(async () => (await import("../../actions/source/list-contracts.js")).browseContracts),
  render({ contracts, notes = [] }) {
    const byFile = new Map<string, string[]>();
    for (const { name, path, kind, address } of contracts) {
      const described = `${kind === "contract" ? "" : `${kind} `}${name}`;
      byFile.set(path, [
        ...(byFile.get(path) ?? []),
        address ? `${described} at ${address}` : described,
      ]);
    }
    const lines = [...byFile].map(([path, names]) => `${path}: ${names.join(", ")}`);
    const heading =
      contracts.length === 1 ? "1 contract." : `${contracts.length || "No"} contracts.`;
    return [heading, ...lines, ...noteLines(notes)].join("\n");
  },
});
