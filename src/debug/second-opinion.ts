import { formatBytes } from "../decode/format.js";
import type { NodeOutcome } from "../execution/node-call.js";
import type { Trace } from "../execution/trace.js";

const SHOWN_BYTES = 100;

/** A warning, unless the node's own `eth_call` ended as our run did. */
export function compareWithNode(trace: Trace, theirs: NodeOutcome): string | undefined {
  if (theirs.ended === "unknown") {
    return `This result was not checked against the node's own eth_call, which said: ${theirs.words}`;
  }
  const succeeded = trace.status === "success";
  const sameEnd = succeeded === (theirs.ended === "success");
  if (sameEnd && (theirs.output ?? trace.output) === trace.output) return undefined;

  const data = theirs.output ? ` with ${formatBytes(theirs.output, SHOWN_BYTES)}` : "";
  const node = theirs.ended === "success" ? `succeeds${data}` : `fails (${theirs.words})${data}`;
  const ours = `${succeeded ? "succeeds" : "fails"} with ${formatBytes(trace.output, SHOWN_BYTES)}`;
  return `The node disagrees with this simulation: its own eth_call ${node}, and ours ${ours}. The chain may have precompiles or rules that cupel does not model, or the code reads the base fee, which eth_call may set to zero.`;
}
