// Which frames the interceptor is asked about. A prank concerns only the frames down to its own
// depth, and one that lasts is applied here, with no call to the host.
import { Hook, HostKind, Intercept, Kind } from "../enums";
import { Account, refresh } from "./accounts";
import { Frame, valueIn } from "./frame";
import { interceptEnter } from "./host";
import { isZero } from "./math/word";
import { hooks, intercepts } from "./settings";

const ANY_FRAMES = Intercept.Frames | Intercept.ShallowFrames;
const OBSERVERS = Intercept.Frames | Intercept.Slots | Intercept.Steps | Intercept.Unmetered;

let deepest = 0;
let prankster: Account | null = null;
let sender = changetype<Account>(0);
let exempt: Account | null = null;

/**
 * Sets the depth of `Intercept.ShallowFrames`. With `from`, the interceptor is not asked about
 * calls of that very depth that have no value: `to` makes those of `from`, unless they go to `but`.
 */
export function setShallowFrames(
  depth: i32,
  from: Account | null,
  to: Account,
  but: Account,
): void {
  deepest = depth;
  prankster = from;
  sender = to;
  exempt = but;
}

/** @inline */
function isPrankedHere(frame: Frame): bool {
  if (intercepts & Intercept.Frames || prankster === null || frame.depth !== deepest) return false;
  return frame.kind < Kind.Create && isZero(valueIn(frame));
}

/** @inline */
export function isIntercepted(frame: Frame): bool {
  if (!(intercepts & ANY_FRAMES)) return false;
  if (intercepts & Intercept.Frames) return true;
  if (frame.depth > deepest || frame.codeAccount.host === HostKind.Interceptor) return false;
  return !isPrankedHere(frame);
}

/**
 * Before a frame starts. True if the interceptor is to answer in place of the code.
 * @inline
 */
export function interceptEntry(frame: Frame): bool {
  if (!(intercepts & ANY_FRAMES)) return false;
  if (isIntercepted(frame)) return interceptEnter(changetype<i32>(frame));
  const isExempt = frame.codeAccount === exempt || frame.codeAccount.host === HostKind.Interceptor;
  if (isPrankedHere(frame) && frame.caller === prankster && !isExempt) {
    refresh(sender);
    frame.caller = sender;
  }
  return false;
}

/**
 * Whether a tracer or the interceptor has to see what happens within the frame.
 * @inline
 */
export function isInsideObserved(frame: Frame): bool {
  // The host's answers make no comparisons.
  const tracing = frame.codeAccount.host ? hooks & ~Hook.Operands : hooks;
  if (tracing | (intercepts & OBSERVERS)) return true;
  return (intercepts & Intercept.ShallowFrames) !== 0 && frame.depth < deepest;
}
