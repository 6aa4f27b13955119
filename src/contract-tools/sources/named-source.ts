import { parseAddress } from "../../abi/values.js";
import { locateNode } from "../../chain/rpc/networks.js";
import { requireChain } from "../../chain/transactions/sender.js";
import type { Address } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import type { Session } from "../../session/session.js";
import { type AbiDocument, parseAbiDocument } from "../document/document.js";
import type { ContractInterface } from "../interface.js";
import { deployedInterface } from "./deployed-interface.js";
import { detectSourceKind } from "./source-kind.js";
import { projectInterface, readAbiFile } from "./sources.js";

/** What a command line says of an ABI. */
export type NamedSource = {
  /** A file, the ABI itself, a contract of the project or an address. */
  source: string;
  /** One of several contracts in a file. */
  contract?: string | undefined;
  /** A name or a chain id. It is also the node, when the session has none. */
  network?: string | undefined;
};

export type FoundInterface = AbiDocument & {
  label: string;
  /** Where it was read, if the source is an address. */
  deployed?: { address: Address; chainId: bigint };
};

export async function readNamedSource(
  session: Session,
  named: NamedSource,
  task: Task,
): Promise<FoundInterface> {
  const { source, contract, network } = named;
  const valid = (found: ContractInterface): FoundInterface => {
    return { contract: found, label: source, problems: [], errors: 0, warnings: 0 };
  };
  switch (detectSourceKind(source)) {
    case "file":
      return { ...(await readAbiFile(source, contract)), label: source };
    case "inline":
      return { ...parseAbiDocument(source, contract), label: "The ABI" };
    case "solidity":
      return valid(await projectInterface(session, await contractIn(session, named), task));
    case "contract":
      return valid(await projectInterface(session, source, task).catch(orFile(source)));
    case "address": {
      const address = parseAddress(source, "The address");
      const { rpc, fork } = session.options;
      const node = await session.node(rpc || fork ? undefined : (network ?? "mainnet"), task);
      const chainId = await node.chainId(task);
      const wanted = await resolveSourceChainId(network);
      if (wanted && !(await node.isDevelopment(task))) requireChain(node, chainId, wanted);
      const found = await deployedInterface(session, node, address, task);
      return { ...valid(found), deployed: { address, chainId } };
    }
  }
}

export async function resolveSourceChainId(
  network: string | undefined,
): Promise<bigint | undefined> {
  if (network === undefined) return undefined;
  if (/^[1-9]\d{0,14}$/.test(network)) return BigInt(network);
  if (URL.canParse(network)) {
    throw new CupelError(
      "INVALID_ARGUMENT",
      "--network takes a name or an id; a URL goes in --rpc.",
    );
  }
  return (await locateNode(network)).network?.chainId;
}

/** The session's project is that one file. */
async function contractIn(session: Session, { source, contract }: NamedSource): Promise<string> {
  if (contract !== undefined) return contract;
  const declared = await (await session.project()).declarations();
  const concrete = declared.filter(({ kind }) => kind === "contract");
  const [only, ...others] = concrete.length > 0 ? concrete : declared;
  if (only && others.length === 0) return only.id;
  const names = sanitize(declared.map(({ name }) => name).join(", "), 800) || "none";
  const message = `Choose a contract of ${sanitize(source)} with --contract. It has: ${names}.`;
  throw new CupelError(only ? "AMBIGUOUS_CONTRACT" : "UNKNOWN_CONTRACT", message);
}

function orFile(source: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof CupelError) || error.code !== "UNKNOWN_CONTRACT") throw error;
    throw new CupelError(error.code, `${sanitize(source)} is not a file. ${error.message}`);
  };
}
