import { renderEvents } from "../../report/chain/events.js";
import { readEventsInput, readEventsOutput } from "../../schemas/chain/read-events.js";
import { defineTool, lazy } from "../tool.js";

export const readEvents = defineTool({
  name: "read_events",
  title: "Read events",
  group: "chain",
  effect: "none",
  description:
    "Lists the events that a contract emitted, oldest first, decoded with its own ABI or any other " +
    "that we know. One query covers 10,000 blocks at most; with no fromBlock, the latest 10,000.",
  input: readEventsInput,
  output: readEventsOutput,
  run: lazy(async () => (await import("../../actions/chain/read-events.js")).queryEvents),
  render: renderEvents,
});
