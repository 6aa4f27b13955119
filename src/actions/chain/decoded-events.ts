import type { Abi, AbiEvent } from "viem";
import { decodeByConvention } from "../../abi/event-filter.js";
import { type DecodedLog, decodeEvent } from "../../abi/events.js";
import type { ChainLog } from "../../chain/logs.js";
import { checksumAddress } from "../../primitives/bytes.js";
import type { Task } from "../../primitives/task.js";
import { learnProject } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";

const ASSUMED =
  "eventSignature does not say which arguments are indexed, so the first ones were assumed to be. " +
  "If others are, the values are in the wrong order: mark them with indexed.";

/** One contract's logs, decoded by the user's declaration if it is a full one, else by any ABI. */
export async function decodeEvents(
  session: Session,
  logs: ChainLog[],
  abi: Abi,
  written: AbiEvent | undefined,
  task: Task,
): Promise<{ events: (ChainLog & { decoded?: DecodedLog })[]; notes: string[] }> {
  const abiRegistry = await session.abiRegistry();
  const isDeclared = written?.anonymous || written?.inputs.some((param) => param.indexed);
  const decode = (log: ChainLog): DecodedLog | undefined =>
    (written && isDeclared ? decodeEvent(written, log) : undefined) ??
    abiRegistry.decodeLog(log, abi);
  if (logs.some((log) => !decode(log))) await learnProject(session, task);

  const notes = new Set<string>();
  const events = logs.map((log) => {
    let decoded = decode(log);
    if (!decoded && written && !isDeclared) {
      const reading = decodeByConvention(written, log);
      if (reading?.isCertain === false) notes.add(ASSUMED);
      decoded = reading?.decoded;
    }
    return { ...log, address: checksumAddress(log.address), ...(decoded && { decoded }) };
  });
  return { events, notes: [...notes] };
}
