import { formatSnapshotTitle } from "../../chain/anvil/snapshots.js";
import { revertSnapshotInput, revertSnapshotOutput } from "../../schemas/chain/revert-snapshot.js";
import { defineTool, lazy } from "../tool.js";

export const revertSnapshot = defineTool({
  name: "revert_snapshot",
  title: "Return to a saved state",
  group: "chain",
  effect: "destructive",
  description:
    "Puts the chain back to a state saved by create_snapshot, undoing everything since. The " +
    "snapshot stays usable, and on Anvil so do later ones, so you can move between states to " +
    "compare them. The present state is lost unless you snapshot it first.",
  input: revertSnapshotInput,
  output: revertSnapshotOutput,
  run: lazy(async () => (await import("../../actions/chain/revert-snapshot.js")).restoreSnapshot),
  render({ snapshotId, name, description, blockNumber, blockHash, timestamp, warning }) {
    const title = formatSnapshotTitle({ id: snapshotId, name });
    return [
      `Reverted to snapshot ${title}: block ${blockNumber} (${blockHash}), time ${timestamp}.`,
      ...(description ? [`Its description: ${description}`] : []),
      ...(warning ? [`Warning: ${warning}`] : []),
    ].join("\n");
  },
});
