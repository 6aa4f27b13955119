import { formatBytes } from "../decode/format.js";
import { bytesToHex } from "../evm/bytes.js";
import type { Log } from "../evm/types.js";
import type { Sandbox } from "../execution/engines.js";
import type { Environment, Overrides } from "../execution/messages.js";
import type { MinedReceipt } from "../execution/mined.js";
import type { NodeOutcome } from "../execution/node-call.js";
import { actionsOf, isCreation, type Trace } from "../execution/trace.js";
import { changedSlots } from "./state-diff.js";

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

/** A warning, unless the replay has the receipt's status, gas and logs. */
export function compareWithReceipt(trace: Trace, receipt: MinedReceipt): string | undefined {
  const succeeded = trace.status === "success";
  const word = (success: boolean): string => (success ? "succeeded" : "failed");
  const text = (log: Log | undefined): string => [log?.address, log?.topics, log?.data].join(" ");
  const differences: string[] = [];
  if ((receipt.succeeded ?? succeeded) !== succeeded) {
    differences.push(`it ${word(!succeeded)} on the chain but ${word(succeeded)} here`);
  }
  if (receipt.gasUsed !== trace.gasUsed) {
    differences.push(`it used ${receipt.gasUsed} gas on the chain but ${trace.gasUsed} here`);
  }
  const odd = receipt.logs.findIndex((log, index) => text(log) !== text(trace.logs[index]));
  if (receipt.logs.length !== trace.logs.length) {
    differences.push(
      `it has ${receipt.logs.length} logs on the chain but ${trace.logs.length} here`,
    );
  } else if (odd >= 0) differences.push(`its log ${odd} (from 0) differs`);
  if (differences.length === 0) return undefined;
  return `This replay does not match the receipt: ${differences.join("; ")}. The receipt is what happened, and what follows may not be.`;
}

/** The overrides with which the node sees what a transaction left, so it can check the next one. */
export async function withEffects(
  before: Overrides,
  trace: Trace,
  sandbox: Sandbox,
  { block }: Environment,
): Promise<Overrides> {
  const after = structuredClone(before);
  const touched = new Set([block.coinbase]);
  const created = new Set(trace.frames.filter(isCreation).map(({ address }) => address));
  for (const frame of trace.frames) {
    const changes = frame.depth === 0 || frame.value > 0n || isCreation(frame);
    if (changes) touched.add(frame.caller).add(frame.address);
  }
  for (const [action, frame] of actionsOf(trace)) {
    if (action.type === "selfdestruct") touched.add(frame.address).add(action.beneficiary);
  }
  for (const address of touched) {
    const { balance, nonce, code } = await sandbox.account(address);
    const deployed = created.has(address) && { code: bytesToHex(code) };
    after.set(address, { ...after.get(address), balance, nonce, ...deployed });
  }
  for (const { writer, slot, after: word } of changedSlots(trace)) {
    const account = after.get(writer.address) ?? {};
    if (!account.state) account.stateDiff ??= new Map();
    (account.state ?? account.stateDiff)?.set(slot, word);
    after.set(writer.address, account);
  }
  return after;
}
