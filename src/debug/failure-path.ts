import { type Frame, lastCallOf, type Trace } from "../execution/trace.js";

/**
 * The frames through which the failure travelled, from the transaction's own to the one where it
 * began. A failed call whose caller went on to fail in words of its own is not part of it.
 */
export function failurePath({ frames }: Pick<Trace, "frames">): Frame[] {
  const path: Frame[] = [];
  let frame = frames[0]?.status === "success" ? undefined : frames[0];
  while (frame) {
    path.push(frame);
    const child = lastChildOf(frame, frames);
    frame = child && passesOn(frame, child) ? child : undefined;
  }
  return path;
}

export function lastChildOf(frame: Frame, frames: Frame[]): Frame | undefined {
  const index = lastCallOf(frame);
  return index === undefined ? undefined : frames[index];
}

function passesOn(parent: Frame, child: Frame): boolean {
  if (child.status === "success") return false;
  // A call that runs out leaves its caller a 64th of the gas, which seldom lasts.
  if (parent.status !== "revert") {
    return parent.status === "out of gas" && child.status !== "revert";
  }
  // One that wrote or logged after the call had caught its failure and carried on.
  const last = parent.actions.findLast((action) => action.type !== "sload");
  if (child.output === "0x") return parent.output === "0x" && last?.type === "call";
  return parent.output.includes(child.output.slice(2));
}
