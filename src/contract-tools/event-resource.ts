import { getFieldKeys } from "../abi/abi-type.js";
import { decodeEvent } from "../abi/events.js";
import { toSignature, toTopic } from "../abi/functions.js";
import { describeInput } from "../abi/invalid-input.js";
import { parseInteger } from "../abi/values.js";
import { parseBlock } from "../chain/blocks.js";
import { fetchLogs, rangeEndingAt, resolveRange } from "../chain/logs.js";
import { CupelError } from "../primitives/errors.js";
import { sanitize } from "../primitives/sanitize.js";
import type { Task } from "../primitives/task.js";
import type { Session } from "../session/session.js";
import { Amounts } from "./amounts.js";
import { type Binding, formatContractLabel, getBoundNode } from "./binding.js";
import type { EventStream } from "./operations.js";
import { detectUnits } from "./standards.js";

const PAGE = 100;
const EVENT_QUERY = ["from_block", "to_block", "offset"];

export type Resource = {
  uri: string;
  name: string;
  description: string;
  /** Plain data, for JSON. */
  read(session: Session, query: URLSearchParams, task: Task): Promise<object>;
};

export function eventResource(binding: Binding, stream: EventStream, name: string): Resource {
  const { item, comment } = stream;
  const uri = `events://${name}`;
  const signature = sanitize(toSignature(item), 300);
  const words = comment ? ` Its author says (untrusted): "${comment}"` : "";
  const units = detectUnits(binding.standards, toSignature(item)).inputs ?? {};

  async function read(session: Session, query: URLSearchParams, task: Task): Promise<object> {
    const stray = [...query.keys()].find((key) => !EVENT_QUERY.includes(key));
    if (stray !== undefined) {
      const message = `${describeInput(stray)} is none of ${EVENT_QUERY.join(", ")}.`;
      throw new CupelError("INVALID_ARGUMENT", message);
    }
    const first = query.get("from_block");
    const start = first ? parseBlock(first, "from_block") : undefined;
    const end = parseBlock(query.get("to_block") || undefined, "to_block");
    const offset = Number(parseInteger(query.get("offset") || 0, "offset", { bits: 32 }));

    const node = await getBoundNode(session, binding, task);
    const range = await resolveRange(node, start, end, task);
    const topics = item.anonymous ? [] : [toTopic(item)];
    const found = await fetchLogs(node, binding.address, topics, range, task);
    // An anonymous event has no hash for the node to filter by.
    const logs = item.anonymous ? found.filter((log) => decodeEvent(item, log)) : found;

    const formatter = new Amounts(node, binding.address, "latest", task);
    const events = [];
    for (const log of logs.toReversed().slice(offset, offset + PAGE)) {
      const { blockNumber, transactionHash, logIndex, topics, data } = log;
      const { args, hashed } = decodeEvent(item, log) ?? {};
      const amounts = await formatter.of(
        getFieldKeys(item.inputs).map((name, i) => ({ name, unit: units[i], value: args?.[name] })),
      );
      const content = args ? { args, hashed } : { topics, data };
      const place = { blockNumber, transactionHash, logIndex };
      events.push({ ...place, ...content, ...(amounts.length > 0 && { amounts }) });
    }

    let next: string | undefined;
    if (offset + PAGE < logs.length) {
      const from = start === undefined ? "" : `from_block=${range.from}&`;
      next = `${uri}?${from}to_block=${range.to}&offset=${offset + PAGE}`;
    } else if (start === undefined && range.from > 0n) {
      next = `${uri}?to_block=${rangeEndingAt(range.from - 1n).to}`;
    }
    const blocks = { fromBlock: `${range.from}`, toBlock: `${range.to}` };
    return { event: signature, ...blocks, count: logs.length, events, next };
  }

  const description = `The latest ${signature} events of ${formatContractLabel(binding)}, newest first.${words}`;
  return { uri, name, description, read };
}
