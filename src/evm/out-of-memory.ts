import { CupelError } from "../primitives/errors.js";
import { grouped } from "../primitives/wording.js";
import { Area } from "./enums.js";
import * as at from "./layout.js";

const size = (bytes: number): string => `${grouped(bytes / 2 ** 20)} MiB`;
const entries = (bytes: number, each: number): string => grouped(Math.floor(bytes / each));

/** What each area holds, and how much of it. */
function getRoom(area: Area): [what: string, limit: string] {
  switch (area) {
    case Area.FrameMemory:
      return ["EVM memory in one frame", size(at.MAX_FRAME_MEMORY)];
    case Area.Memory:
      return ["EVM memory in all frames", size(at.MEMORY_END - at.MEMORY_FLOOR)];
    case Area.Journal:
      return ["changes in one transaction", entries(at.HISTORY - at.JOURNAL, at.JOURNAL_ENTRY)];
    case Area.History:
      return ["changed slots", entries(at.LOGS - at.HISTORY, at.JOURNAL_ENTRY)];
    case Area.Logs:
      return ["logs", size(at.TRANSIENT - at.LOGS)];
    case Area.Transient:
      return ["transient slots", entries(at.STATE - at.TRANSIENT, at.TRANSIENT_ENTRY)];
    case Area.State:
      return ["accounts, code and storage", size(at.FEEDBACK - at.STATE)];
    case Area.UnmeteredGas:
      return ["gas that is not metered", `${at.MAX_UNMETERED_GIGAGAS} billion`];
  }
}

export function outOfMemory(area: Area): CupelError {
  const [what, limit] = getRoom(area);
  const advice = area === Area.UnmeteredGas ? "Look for an endless loop" : "Lower the gas limit";
  const message = `The engine has no more room for ${what}: the limit is ${limit}. ${advice}.`;
  return new CupelError("LIMIT_EXCEEDED", message);
}
