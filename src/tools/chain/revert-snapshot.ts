import { z } from "zod";
import { formatSnapshotTitle, type SnapshotRevert } from "../../chain/anvil/snapshots.js";
import * as fields from "../../schemas/fields.js";
import { defineTool } from "../tool.js";

export const revertSnapshot = defineTool({
  name: "revert_snapshot",
  title: "Return to a saved state",
  group: "chain",
  effect: "destructive",
  description:
    "Puts the chain back to a state saved by create_snapshot, undoing everything since. The " +
    "snapshot stays usable, and on Anvil so do later ones, so you can move between states to " +
    "compare them. The present state is lost unless you snapshot it first.",
  input: z.object({
    snapshotId: z.string().describe('The snapshot\'s id ("0x1") or its name.'),
    rpc: fields.rpc,
  }),
  output: z.object({
    success: z.boolean(),
    snapshotId: z.string(),
    name: z.string().optional(),
    description: z.string().optional(),
    blockNumber: z.number(),
    blockHash: z.string(),
    timestamp: z.number(),
    reverted: z.boolean(),
    warning: z.string().optional(),
  }),

  async run(session, input, task) {
    const node = await session.node(input.rpc, task);
    const reversion = await (await session.chains()).snapshots.revert(node, input.snapshotId, task);
    const { id, name, description, moment } = reversion.snapshot;
    const warning = getWarning(reversion);
    return {
      success: true,
      snapshotId: id,
      ...(name && { name }),
      ...(description && { description }),
      blockNumber: Number(moment.position.blockNumber),
      blockHash: moment.position.blockHash,
      timestamp: Number(moment.position.timestamp),
      reverted: true,
      ...(warning && { warning }),
    };
  },

  render({ snapshotId, name, description, blockNumber, blockHash, timestamp, warning }) {
    const title = formatSnapshotTitle({ id: snapshotId, name });
    return [
      `Reverted to snapshot ${title}: block ${blockNumber} (${blockHash}), time ${timestamp}.`,
      ...(description ? [`Its description: ${description}`] : []),
      ...(warning ? [`Warning: ${warning}`] : []),
    ].join("\n");
  },
});

function getWarning({ snapshot, lost }: SnapshotRevert): string {
  const sentences = lost.map(
    (other) => `Snapshot ${formatSnapshotTitle(other)} is lost: ${other.moment.lost}.`,
  );
  if (snapshot.reverts > 1) {
    sentences.push(
      "This snapshot was already reverted to before; it is not consumed and stays usable.",
    );
  }
  return sentences.join(" ");
}
