import { parseAddress } from "../abi/values.js";
import { locateNode } from "../chain/rpc/networks.js";
import { requireChain } from "../chain/transactions/sender.js";
import type { Address } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { inert } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Audit } from "../session/session.js";
import { deployedInterface } from "./deployed-interface.js";
import { type AbiDocument, readDocument } from "./document.js";
import type { ContractInterface } from "./interface.js";
import { kindOfSource } from "./source-kind.js";
import { projectInterface, readAbiFile } from "./sources.js";

/** What a command line says of an ABI. */
export type NamedSource = {
  /** A file, the ABI itself, a contract of the project or an address. */
  source: string;
  /** One of several contracts in a file. */
  contract?: string | undefined;
  /** A name or a chain id. It is also the node, when the audit has none. */
  network?: string | undefined;
};

export type Found = AbiDocument & {
  label: string;
  /** Where it was read, if the source is an address. */
  deployed?: { address: Address; chainId: bigint };
};

export async function readNamedSource(
  audit: Audit,
  named: NamedSource,
  task: Task,
): Promise<Found> {
  const { source, contract, network } = named;
  switch (kindOfSource(source)) {
    case "file":
      return { ...(await readAbiFile(source, contract)), label: source };
    case "inline":
      return { ...readDocument(source, contract), label: "The ABI" };
    case "solidity":
      return sound(await projectInterface(audit, await contractIn(audit, named), task), source);
    case "contract":
      return sound(await projectInterface(audit, source, task).catch(orFile(source)), source);
    case "address": {
      const address = parseAddress(source, "The address");
      const { rpc, fork } = audit.options;
      const node = await audit.node(rpc || fork ? undefined : (network ?? "mainnet"), task);
      const chainId = await node.chainId(task);
      const wanted = await chainIdOf(network);
      if (wanted && !(await node.isDevelopment(task))) requireChain(node, chainId, wanted);
      const found = await deployedInterface(audit, node, address, task);
      return { ...sound(found, source), deployed: { address, chainId } };
    }
  }
}

export async function chainIdOf(network: string | undefined): Promise<bigint | undefined> {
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

/** The audit's project is that one file. */
async function contractIn(audit: Audit, { source, contract }: NamedSource): Promise<string> {
  if (contract !== undefined) return contract;
  const declared = await (await audit.project()).declarations();
  const concrete = declared.filter(({ kind }) => kind === "contract");
  const [only, ...others] = concrete.length > 0 ? concrete : declared;
  if (only && others.length === 0) return only.id;
  const names = inert(declared.map(({ name }) => name).join(", "), 800) || "none";
  const message = `Choose a contract of ${inert(source)} with --contract. It has: ${names}.`;
  throw new CupelError(only ? "AMBIGUOUS_CONTRACT" : "UNKNOWN_CONTRACT", message);
}

function orFile(source: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof CupelError) || error.code !== "UNKNOWN_CONTRACT") throw error;
    throw new CupelError(error.code, `${inert(source)} is not a file. ${error.message}`);
  };
}

function sound(contract: ContractInterface, label: string): Found {
  return { contract, label, problems: [], errors: 0, warnings: 0 };
}
