import type { Evm } from "../evm/evm.js";
import type { Receipt, Tracer } from "../evm/types.js";
import { type Address, bytesToHex, type Hex } from "../primitives/bytes.js";
import { CallTracer } from "./call-tracer.js";
import { FailureTracer } from "./failure-tracer.js";
import { type FailureTrail, type Frame, isCreation, type Trace } from "./trace.js";

/** Traces what `run` executes, and leaves its effects. A failure is run again, step by step. */
export function recordTrace(evm: Evm, run: (tracer: Tracer) => Receipt): Trace {
  const before = evm.checkpoint();
  const tracer = new CallTracer();
  const { status, gasUsed, output, logs, created } = run(tracer);
  const { frames, preimages } = tracer;
  let trails: FailureTrail[] = [];
  if (status !== "success") {
    evm.restore(before);
    const stepper = new FailureTracer(frames);
    run(stepper);
    trails = stepper.trails();
  }
  const outcome = { status, gasUsed, output: bytesToHex(output), logs, created };
  return { ...outcome, frames, preimages, trails, codes: listCodes(evm, frames) };
}

function listCodes(evm: Evm, frames: Frame[]): Map<Address, Hex> {
  const codes = new Map<Address, Hex>();
  for (const frame of frames) {
    // A contract may be gone by now, undone by a revert or destroyed.
    if (isCreation(frame) && frame.status === "success") codes.set(frame.address, frame.output);
    if (!codes.has(frame.codeAddress)) {
      codes.set(frame.codeAddress, bytesToHex(evm.account(frame.codeAddress).code));
    }
  }
  return codes;
}
