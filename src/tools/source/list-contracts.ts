import { z } from "zod";
import { checksumAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { noteLines } from "../../report/sections.js";
import * as fields from "../../schemas/fields.js";
import { contractKind } from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

const MAX_LISTED = 1000;

export const listContracts = defineTool({
  name: "list_contracts",
  title: "List the contracts",
  group: "source",
  effect: "none",
  description:
    "Lists the project's contracts, interfaces and libraries with their files, and the address of " +
    "each that deploy_contract has put on the server's chain. Start here. Nothing is compiled, so " +
    "it works on a project that does not build.",
  input: z.object({
    query: z.string().optional().describe("Only those whose name or path holds this, in any case."),
    dependencies: z
      .boolean()
      .optional()
      .describe("True also lists the dependencies, imported files first."),
  }),
  output: z.object({
    contracts: z.array(
      z.object({
        name: z.string(),
        path: z.string(),
        kind: contractKind,
        address: z.string().optional().describe("Its latest deployment that is on the chain now."),
      }),
    ),
    notes: fields.notes,
  }),

  async run(session, { query = "", dependencies }, task) {
    const { ownAndImported, ownAndInstalled, ownSources } = await import(
      "../../project/sources/browse.js"
    );
    const project = await session.project();
    const tree = await project.sources();
    const addresses = await (await session.chains()).deployedAddresses(task);
    const own = new Set((await ownSources(tree)).map(({ name }) => name));
    const usual = addresses.size > 0 ? ownAndImported : ownSources;
    const sources = await (dependencies ? ownAndInstalled : usual)(tree);

    const found = [...sources, ...project.inlineSources()]
      .flatMap(({ name: path, text }) => text.contracts.map((contract) => ({ ...contract, path })))
      .map((contract) => ({ ...contract, id: `${contract.path}:${contract.name}` }))
      .filter(({ id, path }) => dependencies || own.has(path) || addresses.has(id))
      .filter(({ id }) => id.toLowerCase().includes(query.trim().toLowerCase()));
    const notes = tree.omissions();
    if (found.length > MAX_LISTED) {
      notes.push(`These are the first ${MAX_LISTED} of ${found.length}. Narrow them with query.`);
    }
    if (found.length === 0 && !dependencies) {
      notes.push("Only the project's own files were searched. Set dependencies for the rest.");
    }
    if (own.size === 0) notes.push(`${sanitize(tree.place.opened)} has no .sol files of its own.`);
    const contracts = found.slice(0, MAX_LISTED).map(({ id, name, path, kind }) => {
      const address = addresses.get(id);
      const deployed = address && { address: checksumAddress(address) };
      return { name: sanitize(name), path: sanitize(path), kind, ...deployed };
    });
    return { contracts, ...(notes.length > 0 && { notes }) };
  },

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
