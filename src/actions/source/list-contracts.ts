import { checksumAddress } from "../../primitives/bytes.js";
import { sanitize } from "../../primitives/sanitize.js";
import { ownAndImported, ownAndInstalled, ownSources } from "../../project/sources/browse.js";
import type { ListContractsAction } from "../../schemas/source/list-contracts.js";

const MAX_LISTED = 1000;

/** Lists contracts without compiling them, each with its latest deployment. */
export const browseContracts: ListContractsAction = async (session, input, task) => {
  const { query = "", dependencies } = input;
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
};
