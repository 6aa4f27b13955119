import { z } from "zod";
import { formatSnapshotTitle } from "../../chain/anvil/snapshots.js";
import { sanitize } from "../../primitives/sanitize.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

export const createSnapshot = defineTool({
  name: "create_snapshot",
  title: "Save the chain's state",
  group: "chain",
  effect: "chain",
  description:
    "Saves the chain's state (balances, code, storage, nonces, block and time) so that " +
    "revert_snapshot can return to it any number of times. Take one before an experiment. " +
    "Snapshots end with the node and with this server. Development nodes (Anvil, Hardhat) only.",
  input: z.object({
    name: z.string().optional().describe('A unique name to revert by, such as "before-attack".'),
    description: z.string().optional().describe("A reminder, shown again when reverting."),
    rpc: fields.rpc,
  }),
  output: z.object({
    snapshotId: z.string(),
    name: z.string().optional(),
    description: z.string().optional(),
    blockNumber: z.number(),
    blockHash: z.string(),
    timestamp: z.number().describe("The block's time, in seconds since 1970."),
    created: z.number().describe("When the snapshot was taken, in milliseconds since 1970."),
  }),

  async run(session, input, task) {
    const node = await session.node(input.rpc, task);
    const { snapshots } = await session.chains();
    const label = {
      name: input.name,
      description: input.description && sanitize(input.description, 1000),
    };
    const { id, name, description, created, moment } = await snapshots.create(node, label, task);
    const { blockNumber, blockHash, timestamp } = moment.position;
    return {
      snapshotId: id,
      ...(name && { name }),
      ...(description && { description }),
      blockNumber: Number(blockNumber),
      blockHash,
      timestamp: Number(timestamp),
      created,
    };
  },

  render({ snapshotId, name, blockNumber, blockHash, timestamp }) {
    const title = formatSnapshotTitle({ id: snapshotId, name });
    return `Snapshot ${title} saved at block ${blockNumber} (${blockHash}), time ${timestamp}.`;
  },
});
