import { listFunctions, toSelector, toSignature } from "../abi/functions.js";
import type { Status } from "../evm/types.js";
import { byteLength, checksumAddress } from "../primitives/bytes.js";
import { sanitize } from "../primitives/sanitize.js";
import { count } from "../primitives/wording.js";
import { type FailureTrail, type Frame, getTrail, isCreation } from "../trace/trace.js";
import type { TraceContext } from "./frame-decoder.js";
import { isReserved, type Participants } from "./participants.js";
import { getLastChild } from "./stack/failure-path.js";

const CALLVALUE = "34";
const STIPEND = 2300n;
/** A compiler's check on entry reverts within this many instructions. */
const CHECK_STEPS = 12;

const HALTS: Partial<Record<Status, string>> = {
  "invalid opcode":
    "hit INVALID, which before Solidity 0.8 is a failed assert, a division by zero, a bad index or a bad enum value",
  "undefined opcode": "hit an instruction that this chain's hard fork does not have",
  "write in a static call": "tried to change state inside a static call, which may only read",
  "call too deep": "would have passed the limit of 1,024 nested calls",
  "address collision": "would have been created where a contract already is",
  "code too large": "has more code than this chain lets a contract have",
  "precompile failed": "was given input that this precompile refuses",
};

/** In plain words, what the revert data of the frame where a failure began does not say. */
export function explainFailure(origin: Frame, context: TraceContext): string | undefined {
  const { trace, participants, decoder } = context;
  const subject = getSubject(origin, context);
  if (origin.status === "out of gas") {
    const advice =
      origin.gas === STIPEND
        ? "That is all that transfer and send allow, whatever the gasLimit."
        : "Raise gasLimit, unless the code loops without end or is called with a fixed allowance.";
    return `${subject} ran out of gas: it had ${origin.gas}. ${advice}`;
  }
  if (origin.status === "insufficient balance") {
    return `${checksumAddress(origin.caller)} has less than the ${origin.value} wei that it tried to send to ${participants.getName(origin)}.`;
  }
  if (origin.status !== "revert") {
    return `${subject} ${HALTS[origin.status] ?? `stopped with "${origin.status}"`}.`;
  }

  const child = getLastChild(origin, trace.frames);
  if (child && child.status !== "success") {
    // One level is enough; the call tree has the rest.
    const isLeaf = !getLastChild(child, trace.frames);
    const cause = isLeaf && child.output === "0x" ? explainFailure(child, context) : undefined;
    const failure = `Its last call, ${decoder.callText(child)}, had failed`;
    return cause ? `${failure}. ${cause}` : `${failure}: ${decoder.outcomeText(child)}.`;
  }
  if (origin.output !== "0x") return undefined;

  const trail = getTrail(trace, origin);
  if (trail?.missingCodeAt) return noCode(subject, trail.missingCodeAt);
  if (child) return shortAnswer(subject, child, trail, context);
  return origin.actions.length === 0 ? refusedOnEntry(origin, trail, context) : undefined;
}

function getSubject(frame: Frame, { participants, decoder }: TraceContext): string {
  const name = participants.getName(frame);
  return frame.status === "precompile failed" ? name : `${name}.${decoder.functionName(frame)}`;
}

function noCode(subject: string, address: Frame["address"]): string {
  return `${subject} needs a contract at ${checksumAddress(address)}, and there is no code at that address.`;
}

/** Solidity reverts without a word when a call returns less than its declared type takes. */
function shortAnswer(
  subject: string,
  child: Frame,
  trail: FailureTrail | undefined,
  context: TraceContext,
): string | undefined {
  if (isCreation(child) || child.input === "0x" || isReserved(child.codeAddress)) return undefined;
  if (context.participants.getCode(child) === "0x") return noCode(subject, child.codeAddress);
  if (trail?.tested !== "size" || child.cut) return undefined;
  const size = count(byteLength(child.output), "byte");
  return `Its last call, ${context.decoder.callText(child)}, returned ${size}, which is too short for what ${subject} expects.`;
}

function refusedOnEntry(
  frame: Frame,
  trail: FailureTrail | undefined,
  context: TraceContext,
): string | undefined {
  const { participants, decoder } = context;
  const name = participants.getName(frame);
  const { abi, kind } = participants.findBuild(frame)?.contract ?? {};
  const code = isCreation(frame) ? frame.input : participants.getCode(frame);
  const selector = frame.input.slice(0, 10);
  const has = (type: string): boolean => abi?.some((item) => item.type === type) ?? false;
  const called = listFunctions(abi ?? []).find((item) => toSelector(item) === selector);
  // A library's ABI leaves out the functions that take storage, so there the code has the last word.
  const isInCode = code.includes(selector.replace(/^0x(00)*/, ""));
  const mayHaveSelector = called !== undefined || ((!abi || kind === "library") && isInCode);

  if (!isCreation(frame) && frame.input === "0x" && abi && !has("receive") && !has("fallback")) {
    return `${name} has no receive or fallback function, so it takes neither plain ether nor an empty call.`;
  }
  if (!isCreation(frame) && !mayHaveSelector && !has("fallback")) {
    const known = decoder.getFunction(frame);
    const meaning = known ? `, which is ${sanitize(toSignature(known))}` : "";
    const verdict = abi ? "has" : "appears to have";
    return `Unknown selector: ${name} ${verdict} no function ${selector}${meaning}. Check the address and the signature.`;
  }

  const lastSteps = [...(trail?.pcs.slice(-CHECK_STEPS) ?? [])];
  const checkedValue = lastSteps.some((pc) => code.startsWith(CALLVALUE, 2 + 2 * pc));
  if (frame.value > 0n && (called ? called.stateMutability !== "payable" : checkedValue)) {
    const verdict = abi ? "is not payable" : "appears to be not payable";
    return `${getSubject(frame, context)} ${verdict}, and was sent ${frame.value} wei.`;
  }
  if (called && !decoder.getFunction(frame)) {
    return `The calldata does not fit ${sanitize(toSignature(called))}: it is too short, or a value is out of range for its type.`;
  }
  return undefined;
}

/** A call to nothing succeeds, which is seldom what was meant. */
export function warnOfNoCode(root: Frame, participants: Participants): string | undefined {
  const isCall = !isCreation(root) && root.input !== "0x" && !isReserved(root.address);
  if (!isCall || participants.getCode(root) !== "0x") return undefined;
  return `There is no code at ${checksumAddress(root.address)}, so the call did nothing and only seems to succeed. Check the address, the chain and the block.`;
}
