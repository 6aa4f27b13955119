import { byteLength, type Hex } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import type { MinedResult } from "../../schemas/chain/mined.js";
import { noteLines } from "../sections.js";

const MAX_LOGS_SHOWN = 50;

/** The lines that follow a tool's own headline. */
export function minedLines(mined: MinedResult): string[] {
  const { txHash, from, blockNumber, gasUsed, logs, notes = [] } = mined;
  const events = logs.slice(0, MAX_LOGS_SHOWN).map(({ address, topics, data, decoded }) => {
    const raw = `unknown event, topics [${topics.join(", ")}], ${count(byteLength(data as Hex), "byte")} of data`;
    return `Event ${decoded?.text ?? raw} at ${address}`;
  });
  const unshown = logs.length - events.length;
  return [
    `Transaction ${txHash} from ${from}, block ${blockNumber}, gas used ${gasUsed}.`,
    ...events,
    ...(unshown > 0 ? [`… and ${count(unshown, "more event")}, in the structured result.`] : []),
    ...noteLines(notes),
  ];
}
