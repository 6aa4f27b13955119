import type { Abi, AbiEvent } from "viem";
import { eventNamed, parseTopic } from "../../abi/event-filter.js";
import { decodeEvent } from "../../abi/events.js";
import { someSignatures, toTopic } from "../../abi/functions.js";
import { parseAbi } from "../../abi/parse-abi.js";
import { parseSignature } from "../../abi/signature.js";
import { standardAbi } from "../../abi/standards.js";
import { parseAddress } from "../../abi/values.js";
import { parseBlock } from "../../chain/blocks.js";
import {
  type BlockRange,
  fetchLogs,
  rangeEndingAt,
  resolveRange,
  type TopicFilter,
} from "../../chain/logs.js";
import { CupelError } from "../../primitives/errors.js";
import { nearest } from "../../primitives/nearest.js";
import type { Task } from "../../primitives/task.js";
import {
  DEFAULT_LIMIT,
  type ReadEventsAction,
  type ReadEventsOutput,
} from "../../schemas/chain/read-events.js";
import { getCallableAbi, layersAt, learnProject } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { decodeEvents } from "./decoded-events.js";

/** One page of the events that a contract emitted, decoded. */
export const queryEvents: ReadEventsAction = async (session, input, task) => {
  const address = parseAddress(input.address, "address");
  const start =
    input.fromBlock === undefined ? undefined : parseBlock(input.fromBlock, "fromBlock");
  const end = parseBlock(input.toBlock, "toBlock");
  const topics = parseTopics(input.topics ?? []);
  const given = parseAbi(input.abi ?? []);
  const name = input.eventSignature?.trim();
  const written = name?.includes("(") ? parseSignature(name, "event", "eventSignature") : undefined;

  const node = await session.node(input.rpc, task);
  // The latest code is used, as few nodes keep old state and an upgrade seldom drops an event.
  const layers = await layersAt(session, node, address, {}, task);
  const abi = [...getCallableAbi(layers), ...given];
  (await session.abiRegistry()).learnAbi(given);
  const event = written ?? (name ? await findEvent(session, abi, name, task) : undefined);
  const { range, found } = await node.whileSteady(async () => {
    const range = await resolveRange(node, start, end, task);
    return { range, found: await fetchLogs(node, address, withEvent(topics, event), range, task) };
  }, task);
  // An anonymous event has no hash for the node to filter by.
  const logs = event?.anonymous ? found.filter((log) => decodeEvent(event, log)) : found;

  const { offset = 0, limit = DEFAULT_LIMIT } = input;
  const page = logs.slice(offset, offset + limit);
  const { events, notes } = await decodeEvents(session, page, abi, written, task);
  if (logs.length === 0 && layers.length === 0) notes.push("There is no code at this address.");
  if (logs.length === 0 && written) notes.push(...misspelling(abi, written));
  if ([start, end].some((block) => typeof block === "bigint" && block > range.latest))
    notes.push(`The chain ends at block ${range.latest}.`);
  const isDefaultRange = start === undefined && range.from > 0n;
  if (isDefaultRange) notes.push("With no fromBlock, only these 10,000 blocks were searched.");

  let next: ReadEventsOutput["next"];
  if (offset + limit < logs.length) next = { ...bounds(range), offset: offset + limit };
  else if (isDefaultRange) next = bounds(rangeEndingAt(range.from - 1n));
  return {
    events,
    count: logs.length,
    offset,
    ...(range.from <= range.to && bounds(range)),
    ...(next && { next }),
    ...(notes.length > 0 && { notes }),
  };
};

function bounds({ from, to }: BlockRange): { fromBlock: string; toBlock: string } {
  return { fromBlock: `${from}`, toBlock: `${to}` };
}

function parseTopics(topics: unknown[]): TopicFilter {
  return topics.map((entry, i) => {
    if (entry === null) return null;
    if (!Array.isArray(entry)) return parseTopic(entry, `topics[${i}]`);
    return entry.map((option, j) => parseTopic(option, `topics[${i}][${j}]`));
  });
}

function withEvent(topics: TopicFilter, event: AbiEvent | undefined): TopicFilter {
  if (!event || event.anonymous) return topics;
  const [first = null, ...rest] = topics;
  if (first === null || [first].flat().includes(toTopic(event))) return [toTopic(event), ...rest];
  const message = `topics[0] is the event's own hash, ${toTopic(event)}, so nothing could match. Put null there, and the indexed arguments after it.`;
  throw new CupelError("INVALID_ARGUMENT", message);
}

async function findEvent(session: Session, abi: Abi, name: string, task: Task): Promise<AbiEvent> {
  if (!abi.some((item) => item.type === "event" && item.name === name)) {
    await learnProject(session, task);
  }
  return eventNamed([abi, (await session.abiRegistry()).abi(), standardAbi()], name);
}

function misspelling(abi: Abi, written: AbiEvent): string[] {
  const events = abi.filter((item) => item.type === "event");
  if (events.some((event) => toTopic(event) === toTopic(written))) return [];
  const names = events.map((event) => event.name);
  const meant = nearest(written.name, names);
  const close = events.filter((event) => event.name === meant);
  return close.length > 0
    ? [`Its ABI has no such event. Did you mean ${someSignatures(close, " or ")}?`]
    : [];
}
