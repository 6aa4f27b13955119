import { Area, Flow, Hook, Intercept } from "../enums";
import { ALARM, ALARM_COUNT, ALARMS, LOG_HEADER, LOGS_END, TRANSIENT, WORD } from "../layout";
import { getAddress } from "./accounts";
import { copyRun } from "./bytes";
import { charge, Frame, OK } from "./frame";
import { exhausted, interceptLog, traceLog } from "./host";
import { clamp, copy, equal } from "./math/word";
import { reach } from "./memory";
import { stopRecording } from "./read-log";
import { hooks, intercepts } from "./settings";

export function log(frame: Frame, top: i32, topics: i32): Flow {
  if (frame.isStatic) return Flow.StaticWrite;
  stopRecording();
  const size = clamp(top - WORD);
  const end = charge(frame, 8 * size) ? reach(frame, clamp(top), size) : 0;
  if (!end) return Flow.OutOfGas;

  const entry = load<i32>(LOGS_END);
  const dataEnd = entry + LOG_HEADER + topics * WORD + i32(size);
  if (dataEnd > TRANSIENT) exhausted(Area.Logs);
  store<i32>(entry, getAddress(frame.account));
  store<i32>(entry, topics, 4);
  store<i32>(entry, i32(size), 8);
  for (let i = 0; i < topics; i++) copy(entry + LOG_HEADER + i * WORD, top - (2 + i) * WORD);
  copyRun(dataEnd, end, i32(size));
  store<i32>(LOGS_END, (dataEnd + 7) & ~7);
  for (let i = 0; topics > 0 && i < load<i32>(ALARM_COUNT); i++) {
    if (equal(ALARMS + i * WORD, entry + LOG_HEADER)) store<i32>(ALARM, 1);
  }
  if (hooks & Hook.Effects) traceLog(entry);
  return intercepts & Intercept.Logs ? interceptLog(entry) : OK;
}
