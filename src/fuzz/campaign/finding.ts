import type { Replay } from "../harness/replay.js";
import type { TraceFormatter } from "../harness/trace-formatter.js";
import type { TestReport } from "./report.js";
import type { Target } from "./target.js";

/** A failed test or an optimization target's best value, shrunk and confirmed on a fresh deployment. */
export type Finding = {
  target: Target;
  formatter: TraceFormatter;
  test: TestReport;
  replay: Replay;
};
