import { formatBytes } from "../abi/format.js";
import type { Block, Log } from "../evm/types.js";
import type { Hex } from "../primitives/bytes.js";
import { count } from "../primitives/wording.js";
import type { ExecutionResult } from "../simulation/mined.js";
import type { NodeOutcome, NodeSimulation } from "../simulation/node-call.js";
import type { Trace } from "../trace/trace.js";

const WORD_DIGITS = 64;

/** Our run of the same transaction in a block with these fields changed, if it is valid there. */
export type Rerun = (block: Partial<Block>) => Promise<Trace | undefined>;

/** A warning if the node's own `eth_call` ended otherwise than our run. */
export async function compareWithCall(
  trace: Trace,
  theirs: NodeOutcome,
  rerun: Rerun,
): Promise<string | undefined> {
  if (theirs.ended === "unknown") return undefined;
  const agrees = (ours: Trace | undefined): boolean =>
    ours !== undefined &&
    (ours.status === "success") === (theirs.ended === "success") &&
    (theirs.output ?? ours.output) === ours.output;
  // Nodes run a call that pays no fee with a base fee of zero.
  if (agrees(trace) || agrees(await rerun({ baseFee: 0n }))) return undefined;

  const at = firstDifference(trace.output, theirs.output ?? "0x");
  const part = (data: Hex): string => {
    const text = formatBytes(`0x${data.slice(2 + at)}`, WORD_DIGITS / 2);
    return at === 0 ? text : `${text} from byte ${at / 2}`;
  };
  const data = theirs.output ? ` with ${part(theirs.output)}` : "";
  const node = theirs.ended === "success" ? `succeeds${data}` : `fails (${theirs.words})${data}`;
  const ours = `${trace.status === "success" ? "succeeds" : "fails"} with ${part(trace.output)}`;
  return `The node disagrees with this simulation: its own eth_call ${node}, and ours ${ours}. The chain may have precompiles or rules that cupel does not model.`;
}

/** A warning if the node's `eth_simulateV1` has other gas or logs than our run. */
export async function compareWithSimulation(
  trace: Trace,
  theirs: NodeSimulation | undefined,
  rerun: Rerun,
): Promise<string | undefined> {
  if (!theirs || differences(trace, theirs, "").length === 0) return undefined;
  // That method can only run in a later block, so ours is run there too before they are compared.
  const ours = await rerun(theirs.block);
  const found = ours ? differences(ours, theirs, "in its own eth_simulateV1") : [];
  if (found.length === 0) return undefined;
  return `The node disagrees with this simulation: ${found.join("; ")}. The chain may have rules that cupel does not model.`;
}

/** A warning, unless the replay has the receipt's status, gas and logs. */
export function compareWithReceipt(trace: Trace, receipt: ExecutionResult): string | undefined {
  const found = differences(trace, receipt, "on the chain");
  if (found.length === 0) return undefined;
  return `This replay does not match the receipt: ${found.join("; ")}. The receipt is what happened, and what follows may not be.`;
}

function differences(trace: Trace, theirs: ExecutionResult, there: string): string[] {
  const succeeded = trace.status === "success";
  const word = (success: boolean): string => (success ? "succeeded" : "failed");
  const text = (log: Log | undefined): string => [log?.address, log?.topics, log?.data].join(" ");
  const found: string[] = [];
  if ((theirs.succeeded ?? succeeded) !== succeeded) {
    found.push(`it ${word(!succeeded)} ${there} but ${word(succeeded)} here`);
  }
  if (theirs.gasUsed !== trace.gasUsed) {
    found.push(`it used ${theirs.gasUsed} gas ${there} but ${trace.gasUsed} here`);
  }
  const odd = theirs.logs.findIndex((log, index) => text(log) !== text(trace.logs[index]));
  if (theirs.logs.length !== trace.logs.length) {
    found.push(`it has ${count(theirs.logs.length, "log")} ${there} but ${trace.logs.length} here`);
  } else if (odd >= 0) found.push(`its log ${odd} (from 0) differs`);
  return found;
}

/** How many hex digits the two have in common, in whole words. */
function firstDifference(first: Hex, second: Hex): number {
  const wordAt = (data: Hex, at: number): string => data.slice(2 + at, 2 + at + WORD_DIGITS);
  let at = 0;
  while (2 + at + WORD_DIGITS < first.length && wordAt(first, at) === wordAt(second, at)) {
    at += WORD_DIGITS;
  }
  return at;
}
