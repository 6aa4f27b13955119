import { parseAddress } from "../../abi/values.js";
import { fetchPublicChainId } from "../../chain/explorer/explorer.js";
import { checksumAddress } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { didYouMean } from "../../primitives/nearest.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { mainSource, type PublishedSource } from "../../project/build/published.js";
import { lookUpOnExplorers } from "../../session/explorer-lookup.js";
import { type Code, codeAt, recogniseCode } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";

type Found = Pick<PublishedSource, "sources"> & { main: string | undefined; note: string };

export type DeployedFile = { file: string; content: string; files: string[]; notes: string[] };

/** A file of the code at an address: the project's if it is that, else an explorer's. */
export async function openDeployed(
  session: Session,
  input: { address: string; path?: string | undefined; rpc?: string | undefined },
  task: Task,
): Promise<DeployedFile> {
  const address = parseAddress(input.address, "address");
  const node = await session.node(input.rpc, task);
  const [front, behind] = await codeAt(node, address, "latest", task);
  const subject = checksumAddress(address);
  if (!front) {
    const message = `${subject} has no code on ${node.label}. Check the address and rpc.`;
    throw new CupelError("UNKNOWN_CONTRACT", message);
  }
  const proxy = behind
    ? [`It is a proxy: the code behind it is at ${checksumAddress(behind.address)}.`]
    : [];

  let found = await inProject(session, front, task);
  if (!found) {
    const needs = { bytecode: true };
    const { verified, note } = await lookUpOnExplorers(session, node, front, needs, task);
    if (!verified || !note) {
      const advice = !session.options.allowExplorer
        ? "Sourcify and Etherscan are asked only if the user starts the server with --allow-explorer."
        : (await fetchPublicChainId(node, task)) === undefined
          ? "Explorers are asked only about public networks, and this is none."
          : "Sourcify has not verified it; nor has Etherscan, if ETHERSCAN_API_KEY is set.";
      const message = `The code at ${subject} is not the project's. ${note ?? advice}`;
      throw new CupelError(
        note ? "EXPLORER_ERROR" : "UNKNOWN_CONTRACT",
        [message, ...proxy].join(" "),
      );
    }
    found = { sources: verified.sources, main: mainSource(verified), note };
  }
  const { path, content } = pick(found, input.path?.trim() ?? found.main ?? "");
  return {
    file: path,
    content: content.replace(/\r\n?/g, "\n"),
    files: found.sources.map((source) => sanitize(source.path)),
    notes: [found.note, ...proxy],
  };
}

async function inProject(session: Session, { code }: Code, task: Task): Promise<Found | undefined> {
  const build = await recogniseCode(session, code, { sourceMaps: true }, task);
  if (!build?.sources) return undefined;
  const note = `The deployed code is the project's ${sanitize(build.contract.id)}.`;
  return { sources: Object.values(build.sources), main: build.contract.path, note };
}

function pick({ sources }: Found, wanted: string): Found["sources"][number] {
  const endings = sources.filter(({ path }) => path.endsWith(`/${wanted}`));
  const exact = sources.find(({ path }) => path === wanted || sanitize(path) === wanted);
  const source = exact ?? (endings.length === 1 ? endings[0] : undefined);
  if (source) return source;
  const paths = sources.map(({ path }) => path);
  const hint = didYouMean(wanted, paths) || " Leave out path for its main file and the list.";
  throw new CupelError("FILE_NOT_FOUND", `That contract has no file ${sanitize(wanted)}.${hint}`);
}
