import { replayMined } from "../../debug/replay.js";
import type { Hex } from "../../primitives/bytes.js";
import { CupelError } from "../../primitives/errors.js";
import type { TraceTransactionAction } from "../../schemas/trace-transaction.js";
import { createSimulationContext, getSimulationNode } from "../../session/simulation-context.js";
import { present } from "./present.js";

/** Replays a mined transaction and explains it. */
export const traceMined: TraceTransactionAction = async (session, input, task) => {
  const txHash = input.txHash.trim().toLowerCase();
  if (!/^0x[0-9a-f]{64}$/.test(txHash)) {
    const message = `txHash must be 0x and 64 hex digits; this has ${txHash.length} characters. Copy the whole hash.`;
    throw new CupelError("INVALID_ARGUMENT", message);
  }
  const node = await getSimulationNode(session, input, task);
  const context = await createSimulationContext(session);
  const recording = await node.whileSteady(
    () => replayMined(context, node, txHash as Hex, task),
    task,
  );
  return present(session, recording, { node }, input, task);
};
