// What is done before each instruction, when anything is.
import { Area, Flow, Hook, Intercept } from "../enums";
import { MAX_UNMETERED_GIGAGAS } from "../layout";
import { Frame, OK } from "./frame";
import { exhausted, interceptStep, traceStep } from "./host";
import { stamp } from "./journal";
import { hooks, intercepts } from "./settings";

let unmetered: i64 = 0;
let unmeteredIn: u64 = 0;

function giveBackGas(frame: Frame): void {
  if (unmeteredIn !== stamp) unmetered = 0;
  unmeteredIn = stamp;
  if (frame.heldGas < 0) {
    frame.heldGas = frame.gas;
    frame.heldRefund = frame.refund;
  }
  // A call that fails takes all the gas that it was given, and does no work for it.
  unmetered += min<i64>(frame.heldGas - frame.gas, 10_000_000);
  if (unmetered > i64(MAX_UNMETERED_GIGAGAS) * 1_000_000_000) exhausted(Area.UnmeteredGas);
  frame.gas = frame.heldGas;
  frame.refund = frame.heldRefund;
}

/** Anything but `OK` ends the frame. */
export function beforeStep(frame: Frame, op: i32): Flow {
  if (intercepts & Intercept.Unmetered) giveBackGas(frame);
  if (hooks & Hook.Steps) traceStep(changetype<i32>(frame), op);
  return intercepts & Intercept.Steps ? interceptStep(changetype<i32>(frame), op) : OK;
}
