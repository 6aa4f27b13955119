import { formatBytes } from "../../abi/format.js";
import type { Hex } from "../../primitives/bytes.js";
import { count } from "../../primitives/wording.js";
import type { ReadEventsOutput } from "../../schemas/chain/read-events.js";
import { noteLines } from "../sections.js";

const MAX_IN_TEXT = 100;

export function renderEvents(output: ReadEventsOutput): string {
  const { events, count: total, offset, fromBlock, toBlock, next, notes = [] } = output;
  const shown = events.slice(0, MAX_IN_TEXT);
  const part = shown.length < total ? `; ${shown.length} shown, from offset ${offset}` : "";
  const place = fromBlock ? ` in blocks ${fromBlock} to ${toBlock}` : ": no block was searched";
  const lines = [`${count(total, "event")}${place}${part}`];
  let transaction: string | undefined;
  for (const { blockNumber, transactionHash, logIndex, topics, data, decoded } of shown) {
    if (transactionHash !== transaction) lines.push(`Block ${blockNumber}, tx ${transactionHash}`);
    transaction = transactionHash;
    const raw = `not decoded: topics [${topics.join(", ")}], data ${formatBytes(data as Hex)}`;
    lines.push(`  ${logIndex}: ${decoded?.text ?? raw}`);
  }
  lines.push(...noteLines(notes));
  const onward =
    shown.length < events.length ? { fromBlock, toBlock, offset: offset + shown.length } : next;
  if (onward) lines.push(`Go on with ${JSON.stringify(onward)}`);
  return lines.join("\n");
}
