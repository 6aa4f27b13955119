import { basename, resolve } from "node:path";
import { describeInput, refuse } from "../../abi/invalid-input.js";
import { CupelError } from "../../primitives/errors.js";
import { sanitize } from "../../primitives/sanitize.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { isInside, isSolidity, realPath } from "../../project/sources/paths.js";
import type { Build } from "../../project/types.js";
import { buildNamed, unlessUncompilable } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { readText } from "../../store/text-file.js";
import { checkEntries } from "../document/check.js";
import { type AbiDocument, parseAbiDocument, requireValidAbi } from "../document/document.js";
import type { ContractInterface } from "../interface.js";
import { isInline } from "./source-kind.js";

export async function readAbiFile(path: string, contract?: string): Promise<AbiDocument> {
  const document = parseAbiDocument(await readText(path), contract);
  // `Token.abi.json` names its contract; `abi.json` does not.
  const stem = basename(path).replace(/\..*|[-_]?abi\b.*/i, "");
  document.contract.contractName ??= stem || undefined;
  return document;
}

/** The `abi` of a tool call: the ABI itself, or a file that the project holds. */
export async function givenInterface(
  session: Session,
  abi: unknown,
  contract: string | undefined,
): Promise<ContractInterface> {
  if (typeof abi !== "string" || isInline(abi) || abi.trim() === "") {
    return requireValidAbi(parseAbiDocument(abi, contract), "abi");
  }
  if (isSolidity(abi)) {
    throw refuse("abi", abi, "is Solidity. Leave abi out, and give contract: path/File.sol:Name.");
  }
  const { root } = await session.project();
  const path = resolve(root, abi);
  if (!isInside(root, path) || !isInside(realPath(root) ?? root, realPath(path) ?? root)) {
    const message = `${describeInput(abi)} leads out of the project. Give a path inside it, or the ABI itself.`;
    throw new CupelError("PATH_TRAVERSAL", message);
  }
  return requireValidAbi(await readAbiFile(path, contract), abi);
}

export async function projectInterface(
  session: Session,
  contract: string,
  task: Task,
): Promise<ContractInterface> {
  return interfaceOfBuild(session, await buildNamed(session, contract, {}, task), task);
}

export async function interfaceOfBuild(
  session: Session,
  { contract, notes }: Build,
  task: Task,
): Promise<ContractInterface> {
  const docs = await unlessUncompilable(async () =>
    (await session.project()).natSpec(contract.id, task),
  );
  const usable = usableInterface(contract.name, contract.abi);
  return { ...usable, ...docs, notes: [...notes, ...usable.notes] };
}

/** An ABI that the user cannot mend, such as a library's with its storage types: what fits is kept. */
export function usableInterface(name: string, entries: readonly unknown[]): ContractInterface {
  const { abi } = checkEntries([...entries]);
  const lost = entries.length - abi.length;
  const note = `Left out ${count(lost, "item")} of ${sanitize(name, 80)}: repeated, or with types outside the ABI.`;
  return { contractName: name, abi, guessed: [], notes: lost > 0 ? [note] : [] };
}
