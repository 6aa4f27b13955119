// What came back from a call, in the words of an ABI.
import type { Abi } from "viem";
import type { DecodedLog, RawLog } from "../abi/events.js";
import type { Revert } from "../abi/reverts.js";
import type { Node } from "../chain/node.js";
import type { Address, Hex } from "../primitives/bytes.js";
import type { Task } from "../primitives/task.js";
import { abiOf, layersAt, learnProject } from "./recognise-code.js";
import type { Audit } from "./session.js";

/** A revert, decoded with the ABIs met so far and, failing that, with the whole project's. */
export async function explainRevert(
  audit: Audit,
  data: Hex,
  preferredAbi?: Abi,
  task?: Task,
): Promise<Revert> {
  const knowledge = await audit.knowledge();
  const revert = knowledge.decodeRevert(data, preferredAbi);
  if (revert.explained) return revert;
  await learnProject(audit, task);
  return knowledge.decodeRevert(data, preferredAbi);
}

const MAX_EMITTERS = 20;

/** The logs with `decoded` where an ABI fits: first the emitter's own, in the end the project's. */
export async function explainLogs<Log extends RawLog & { address: Address }>(
  audit: Audit,
  node: Node,
  logs: Log[],
  task?: Task,
): Promise<(Log & { decoded?: DecodedLog })[]> {
  const knowledge = await audit.knowledge();
  const emitters = new Set(logs.map((log) => log.address.toLowerCase() as Address));
  const abis = new Map<string, Abi>();
  for (const address of [...emitters].slice(0, MAX_EMITTERS)) {
    abis.set(address, abiOf(await layersAt(audit, node, address, {}, task)));
  }
  const decode = (log: Log): DecodedLog | undefined =>
    knowledge.decodeLog(log, abis.get(log.address.toLowerCase()));
  let decodings = logs.map(decode);
  if (decodings.includes(undefined)) {
    await learnProject(audit, task);
    decodings = logs.map(decode);
  }
  return logs.map((log, i) => (decodings[i] ? { ...log, decoded: decodings[i] } : log));
}
