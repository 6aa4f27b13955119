import { formatSnapshotTitle, type SnapshotRevert } from "../../chain/anvil/snapshots.js";
import type { RevertSnapshotAction } from "../../schemas/chain/revert-snapshot.js";

/** Puts the chain back to a snapshot, and tells which others were lost by it. */
export const restoreSnapshot: RevertSnapshotAction = async (session, input, task) => {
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
};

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
