import type { Abi, AbiEvent } from "viem";
import { z } from "zod";
import { eventNamed, parseTopic } from "../../abi/event-filter.js";
import { decodeEvent } from "../../abi/events.js";
import { formatBytes } from "../../abi/format.js";
import { someSignatures, toTopic } from "../../abi/functions.js";
import { parseAbi } from "../../abi/parse-abi.js";
import { parseSignature } from "../../abi/signature.js";
import { standardAbi } from "../../abi/standards.js";
import { parseAddress } from "../../abi/values.js";
import { decodeEvents } from "../../actions/chain/decoded-events.js";
import { parseBlock } from "../../chain/blocks.js";
import {
  type BlockRange,
  fetchLogs,
  rangeEndingAt,
  resolveRange,
  type TopicFilter,
} from "../../chain/logs.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import { nearest } from "../../primitives/nearest.js";
import type { Task } from "../../primitives/task.js";
import { count } from "../../primitives/wording.js";
import { noteLines } from "../../report/sections.js";
import * as fields from "../../schemas/fields.js";
import { getCallableAbi, layersAt, learnProject } from "../../session/recognise-code.js";
import type { Session } from "../../session/session.js";
import { defineTool } from "../tool.js";

const DEFAULT_LIMIT = 1000;
const MAX_IN_TEXT = 100;

const topic = z.union([z.string(), z.number()]);

const output = z.object({
  events: z.array(
    z.object({
      blockNumber: z.string(),
      blockHash: z.string(),
      transactionHash: z.string(),
      transactionIndex: z.number(),
      logIndex: z.number(),
      ...fields.logField.shape,
    }),
  ),
  count: z.number().describe("How many events match in these blocks, listed or not."),
  offset: z.number().describe("How many of them come before the first one listed."),
  fromBlock: z.string().optional().describe("The first block searched. Absent if there was none."),
  toBlock: z.string().optional().describe("The last block searched."),
  next: z
    .object({ fromBlock: z.string(), toBlock: z.string(), offset: z.number().optional() })
    .optional()
    .describe("The arguments with which to go on: further events, or else earlier blocks."),
  notes: fields.notes,
});
type Output = z.output<typeof output>;

export const readEvents = defineTool({
  name: "read_events",
  title: "Read events",
  group: "chain",
  effect: "none",
  description:
    "Lists the events that a contract emitted, oldest first, decoded with its own ABI or any other " +
    "that we know. One query covers 10,000 blocks at most; with no fromBlock, the latest 10,000.",
  input: z.object({
    address: fields.address,
    eventSignature: z
      .string()
      .optional()
      .describe(
        'Only this event: a name, "Transfer(address,address,uint256)", or a declaration with ' +
          "indexed and names.",
      ),
    topics: z
      .array(z.union([topic, z.null(), z.array(topic)]))
      .max(4)
      .optional()
      .describe(
        "By position: the event's hash, then its indexed arguments (32 bytes, an address or an " +
          "integer). null matches anything, and a list any of its members.",
      ),
    fromBlock: fields.block.describe('A block number, or "earliest".'),
    toBlock: fields.block.describe('A block number, or "latest" (default).'),
    abi: fields.abi,
    limit: z
      .int()
      .min(1)
      .max(10_000)
      .optional()
      .describe(`At most this many events (${DEFAULT_LIMIT}).`),
    offset: z.int().min(0).optional().describe("Skip this many events."),
    rpc: fields.rpc,
  }),
  output,

  async run(session, input, task) {
    const address = parseAddress(input.address, "address");
    const start =
      input.fromBlock === undefined ? undefined : parseBlock(input.fromBlock, "fromBlock");
    const end = parseBlock(input.toBlock, "toBlock");
    const topics = parseTopics(input.topics ?? []);
    const given = parseAbi(input.abi ?? []);
    const name = input.eventSignature?.trim();
    const written = name?.includes("(")
      ? parseSignature(name, "event", "eventSignature")
      : undefined;

    const node = await session.node(input.rpc, task);
    // The latest code is used, as few nodes keep old state and an upgrade seldom drops an event.
    const layers = await layersAt(session, node, address, {}, task);
    const abi = [...getCallableAbi(layers), ...given];
    (await session.abiRegistry()).learnAbi(given);
    const event = written ?? (name ? await findEvent(session, abi, name, task) : undefined);
    const { range, found } = await node.whileSteady(async () => {
      const range = await resolveRange(node, start, end, task);
      return {
        range,
        found: await fetchLogs(node, address, withEvent(topics, event), range, task),
      };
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

    let next: Output["next"];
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
  },

  render({ events, count: total, offset, fromBlock, toBlock, next, notes = [] }) {
    const shown = events.slice(0, MAX_IN_TEXT);
    const part = shown.length < total ? `; ${shown.length} shown, from offset ${offset}` : "";
    const place = fromBlock ? ` in blocks ${fromBlock} to ${toBlock}` : ": no block was searched";
    const lines = [`${count(total, "event")}${place}${part}`];
    let transaction: string | undefined;
    for (const { blockNumber, transactionHash, logIndex, topics, data, decoded } of shown) {
      if (transactionHash !== transaction)
        lines.push(`Block ${blockNumber}, tx ${transactionHash}`);
      transaction = transactionHash;
      const raw = `not decoded: topics [${topics.join(", ")}], data ${formatBytes(data as Hex)}`;
      lines.push(`  ${logIndex}: ${decoded?.text ?? raw}`);
    }
    lines.push(...noteLines(notes));
    const onward =
      shown.length < events.length ? { fromBlock, toBlock, offset: offset + shown.length } : next;
    if (onward) lines.push(`Go on with ${JSON.stringify(onward)}`);
    return lines.join("\n");
  },
});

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
  const meant = nearest(
    written.name,
    events.map((event) => event.name),
  );
  const close = events.filter((event) => event.name === meant);
  return close.length > 0
    ? [`Its ABI has no such event. Did you mean ${someSignatures(close, " or ")}?`]
    : [];
}
