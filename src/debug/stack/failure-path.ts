import { type Frame, getLastCall, getTrail, type Trace } from "../../trace/trace.js";

/**
 * The frames through which the failure travelled, from the transaction's own to the one where it
 * began. A failed call whose caller went on to fail in words of its own is not part of it.
 */
export function failurePath(trace: Trace): Frame[] {
  const { frames } = trace;
  const path: Frame[] = [];
  let frame = frames[0]?.status === "success" ? undefined : frames[0];
  while (frame) {
    path.push(frame);
    const child = getLastChild(frame, frames);
    frame = child && passesOn(frame, child, trace) ? child : undefined;
  }
  return path;
}

export function getLastChild(frame: Frame, frames: Frame[]): Frame | undefined {
  const index = getLastCall(frame);
  return index === undefined ? undefined : frames[index];
}

function passesOn(parent: Frame, child: Frame, trace: Trace): boolean {
  if (child.status === "success") return false;
  // A call that runs out leaves its caller a 64th of the gas, which seldom lasts.
  if (parent.status !== "revert") {
    return parent.status === "out of gas" && child.status !== "revert";
  }
  if (child.output !== "0x") return parent.output.includes(child.output.slice(2));
  // Two reverts without data look alike, so it goes by what the caller tested last.
  return parent.output === "0x" && getTrail(trace, parent)?.tested !== undefined;
}
