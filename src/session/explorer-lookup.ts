import type { Verified } from "../chain/explorer/verified.js";
import type { Node } from "../chain/node.js";
import { type Address, checksumAddress, type Hex } from "../primitives/bytes.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import { matchesCode } from "../project/bytecode/match.js";
import type { Build, Needs } from "../project/types.js";
import type { Session } from "./session.js";

/** What an explorer adds about deployed code. `note` says where it is from, or why there is none. */
export type ExplorerResult = { verified?: Verified; build?: Build; note?: string };

/**
 * Asks the explorers, if the user allowed it and the network is public, and learns the ABI. If
 * `needs` asks for more, the source is compiled, and gives a build only if it makes this very code.
 */
export async function lookUpOnExplorers(
  session: Session,
  node: Node,
  { address, code }: { address: Address; code: Hex },
  needs: Needs,
  task?: Task,
): Promise<ExplorerResult> {
  const explorer = await session.explorer();
  if (!explorer) return {};
  let verified: Verified | undefined;
  try {
    verified = await explorer.contractOn(node, address, task);
  } catch (error) {
    return { note: `Verified source could not be looked up: ${getCause(error)}` };
  }
  if (!verified) return {};

  const abiRegistry = await session.abiRegistry();
  abiRegistry.learnAbi(verified.abi);
  const subject = `${sanitize(verified.name, 80)} at ${checksumAddress(address)}`;
  const claim = `${subject} is named as ${verified.explorer} has it`;
  if (!Object.values(needs).includes(true)) return { verified, note: `${claim}.` };
  let build: Build;
  try {
    build = await (await session.project()).buildPublished(verified, needs, task);
  } catch (error) {
    return { verified, note: `${claim}; its source could not be checked. ${getCause(error)}` };
  }
  if (!matchesCode(build.contract, code)) {
    return { verified, note: `${claim}, but that source does not compile to the deployed code.` };
  }
  const note = `The source of ${subject} is from ${verified.explorer}, and compiles to the deployed code.`;
  return { verified, build, note };
}

function getCause(error: unknown): string {
  if (error instanceof CupelError && error.code !== "CANCELLED") return sanitize(error.message);
  throw error;
}
