// What came back from a call, in the words of an ABI.
import type { Abi } from "viem";
import type { DecodedLog, RawLog } from "../abi/events.js";
import type { DecodedRevert } from "../abi/reverts.js";
import type { Node } from "../chain/node.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { getCallableAbi, layersAt, learnProject } from "./recognise-code.js";
import type { Session } from "./session.js";

/** A revert, decoded with the ABIs met so far and, failing that, with the whole project's. */
export async function explainRevert(
  session: Session,
  data: Hex,
  preferredAbi?: Abi,
  task?: Task,
): Promise<DecodedRevert> {
  const abiRegistry = await session.abiRegistry();
  const revert = abiRegistry.decodeRevert(data, preferredAbi);
  if (revert.explained) return revert;
  await learnProject(session, task);
  return abiRegistry.decodeRevert(data, preferredAbi);
}

const MAX_EMITTERS = 20;

/** The logs with `decoded` where an ABI fits: first the emitter's own, in the end the project's. */
export async function explainLogs<Log extends RawLog & { address: Address }>(
  session: Session,
  node: Node,
  logs: Log[],
  task?: Task,
): Promise<(Log & { decoded?: DecodedLog })[]> {
  const abiRegistry = await session.abiRegistry();
  const emitters = new Set(logs.map((log) => log.address.toLowerCase() as Address));
  const abis = new Map<string, Abi>();
  for (const address of [...emitters].slice(0, MAX_EMITTERS)) {
    abis.set(address, getCallableAbi(await layersAt(session, node, address, {}, task)));
  }
  const decode = (log: Log): DecodedLog | undefined =>
    abiRegistry.decodeLog(log, abis.get(log.address.toLowerCase()));
  let decodings = logs.map(decode);
  if (decodings.includes(undefined)) {
    await learnProject(session, task);
    decodings = logs.map(decode);
  }
  return logs.map((log, i) => (decodings[i] ? { ...log, decoded: decodings[i] } : log));
}
